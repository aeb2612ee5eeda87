/** An error in the input or on the machine, not a bug in bylaw. It is shown without a stack trace, and exits with 2. */
export class UserError extends Error {
  readonly hint: string;

  constructor(message: string, hint: string) {
    super(message);
    this.hint = hint;
  }
}
