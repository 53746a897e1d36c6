/** One number for each slot. */
export class Column {
  values = new Float64Array(0);

  /** True if the number was another before. */
  set(slot: number, value: number): boolean {
    this.makeRoomFor(slot + 1);
    const isChanged = this.values[slot] !== value;
    this.values[slot] = value;
    return isChanged;
  }

  makeRoomFor(size: number): void {
    if (size <= this.values.length) return;
    const values = new Float64Array(size + (size >> 3) + 64);
    values.set(this.values);
    this.values = values;
  }
}
