/**
 * Why a server is of no use, or of less use, and what an operator can do about it. Readiness is
 * public and shows both, so neither may hold a secret, a host or a user name.
 */
export interface Diagnosis {
  cause: string;
  fix: string;
}
