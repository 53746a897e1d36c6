/** One number for each slot. */
export class Column<Values extends Float64Array | Int32Array = Float64Array> {
  values: Values;

  constructor(private readonly type: new (length: number) => Values) {
    this.values = new type(0);
  }

  /** True if the number was another before. */
  set(slot: number, value: number): boolean {
    if (slot >= this.values.length) {
      const values = new this.type(slot + (slot >> 3) + 64);
      values.set(this.values);
      this.values = values;
    }
    const isChanged = this.values[slot] !== value;
    this.values[slot] = value;
    return isChanged;
  }
}
