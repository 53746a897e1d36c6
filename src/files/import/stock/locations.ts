import {
  DEFAULT_LOCATION,
  lastPriority,
  locationCode,
  MAX_LOCATIONS,
  type Location,
} from '../../../stock/index.js';
import { oneLine } from '../../reading/text.js';
import { quote, quoteAll, type Findings } from '../findings.js';
import type { FileCount, StockFile } from './read-counts.js';

const loosely = (text: string): string => oneLine(text).toLowerCase();

/** Finds the location that a file means by a code or a name. */
export class FileLocations {
  /** Those that the file describes and the shop lacks, as when an export goes to another shop. */
  readonly created: Location[] = [];
  /** By what the file calls it. Undefined if that was reported as an error. */
  private readonly codes = new Map<string, string | undefined>([['', DEFAULT_LOCATION]]);

  constructor(
    private readonly stored: Location[],
    described: StockFile['described'],
    private readonly findings: Findings,
  ) {
    for (const [code, { line, name, priority }] of described) {
      const [known] = this.matching(code);
      if (!known) {
        this.create({ code, name, priority: priority ?? lastPriority(stored) }, line);
      } else if (known.name !== name || known.priority !== (priority ?? known.priority)) {
        const kept = `keeps its name ${quote(known.name)} and its priority ${known.priority}`;
        findings.warn(
          line,
          `The location ${quote(known.code)} ${kept}. Change them with PATCH /stock/locations.`,
        );
      }
    }
  }

  codeOf({ line, location: given, isNotStocked }: FileCount): string | undefined {
    if (this.codes.has(given)) return this.codes.get(given);
    const found = this.matching(given);
    // A location that has none of the file's stock need not exist here.
    if (found.length === 0 && isNotStocked) return undefined;
    if (found.length !== 1) this.findings.error(line, this.faultOf(given, found));
    this.codes.set(given, found.length === 1 ? found[0]!.code : undefined);
    return this.codes.get(given);
  }

  private matching(given: string): Location[] {
    const tests: ((location: Location) => boolean)[] = [
      ({ code }) => code === given,
      ({ name }) => name === given,
      ({ code, name }) => [code, name].map(loosely).includes(loosely(given)),
    ];
    return tests.map((test) => this.stored.filter(test)).find(({ length }) => length > 0) ?? [];
  }

  private faultOf(given: string, found: Location[]): string {
    const codes = quoteAll((found.length > 0 ? found : this.stored).map(({ code }) => code));
    return found.length > 0
      ? `The location ${quote(given)} could be any of ${codes}. Give its code.`
      : `No location has the code or name ${quote(given)}. Create it with POST /stock/locations, or give that name to one of ${codes}.`;
  }

  private create(location: Location, line: number): void {
    if (this.stored.length + this.created.length >= MAX_LOCATIONS) {
      throw this.findings.refusal(line, `A shop may have ${MAX_LOCATIONS} locations at most.`);
    }
    const { code, name } = location;
    // A mistyped code must not make a second location, which would count the same units again.
    const namesake = this.stored.find((each) => each.name === name);
    const fault = namesake
      ? `comes with the name of ${quote(namesake.code)}. Give that code, or another name`
      : locationCode.safeParse(code).error?.issues[0]?.message;
    this.codes.set(code, fault ? undefined : code);
    if (fault) return this.findings.error(line, `The new location's code ${quote(code)} ${fault}.`);
    this.created.push(location);
    this.findings.warn(line, `The location ${quote(code)} is created.`);
  }
}
