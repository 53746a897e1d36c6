/** Gives things small numbers, from 1, and gives a deleted thing's number to the next one. */
export class Numbered<Thing> {
  private readonly things: (Thing | undefined)[] = [undefined];
  private readonly free: number[] = [];

  /** Every number in use is below this. */
  get limit(): number {
    return this.things.length;
  }

  get(number: number): Thing {
    return this.things[number]!;
  }

  add(create: (number: number) => Thing): Thing {
    const number = this.free.pop() ?? this.things.length;
    return (this.things[number] = create(number));
  }

  delete(number: number): void {
    this.things[number] = undefined;
    this.free.push(number);
  }
}
