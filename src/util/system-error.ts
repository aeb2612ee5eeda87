import { errorCode, errorMessage, getOwn } from './data.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file or folder',
  ENOTDIR: 'a part of the path is not a folder',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  ELOOP: 'its symbolic links form a loop',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EROFS: 'the file system is read-only',
  ENAMETOOLONG: 'the name is too long',
};

/** Why a file operation failed, as a clause. */
export function causeOf(error: unknown): string {
  return getOwn(CAUSES, errorCode(error) ?? '') ?? errorMessage(error);
}
