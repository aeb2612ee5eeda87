/** A fault of the input or the machine rather than of bylaw. It is shown without a stack trace, and exits with 2. */
export class UserError extends Error {
  readonly hint: string;

  constructor(message: string, hint: string) {
    super(message);
    this.hint = hint;
  }
}
