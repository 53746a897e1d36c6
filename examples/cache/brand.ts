import { Column, Entity, PrimaryColumn, type MigrationInterface, type QueryRunner } from 'typeorm';

@Entity('brand')
export class Brand {
  @PrimaryColumn('integer')
  id!: number;

  @Column('varchar')
  name!: string;
}

export class CreateBrands1798000000001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('CREATE TABLE brand (id INTEGER PRIMARY KEY, name VARCHAR(255) NOT NULL)');
    await runner.query("INSERT INTO brand (id, name) VALUES (1, 'Acme'), (2, 'Globex')");
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE brand');
  }
}
