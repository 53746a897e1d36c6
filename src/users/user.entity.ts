import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity('user')
export class UserEntity {
  @PrimaryGeneratedColumn()
  id!: number;

  @Column('varchar')
  username!: string;

  @Column('varchar')
  email!: string;

  @Column('varchar', { name: 'display_name', nullable: true })
  displayName!: string | null;

  /** The unique keys are folded here, because databases disagree on what "same but for case" is. */
  @Column('varchar', { name: 'username_key', nullable: true, select: false })
  usernameKey!: string | null;

  @Column('varchar', { name: 'email_key', nullable: true, select: false })
  emailKey!: string | null;
}
