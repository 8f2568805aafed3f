import { execFileSync } from 'node:child_process';
import { closeSync, constants, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';

export interface OutputPipes {
  /** For the child's standard output and standard error. */
  readonly descriptors: readonly number[];
  /** Lets go of the child's ends once it has them, and gives ours. */
  handOver(): Socket[];
}

/** Node would give a child sockets, which Linux cannot open as /dev/stdout or /dev/stderr, as scripts and TF_LOG_PATH do. */
export function outputPipes(privateDirectory: string): OutputPipes {
  const paths = ['stdout', 'stderr'].map((name) => join(privateDirectory, name));
  execFileSync('mkfifo', paths, { env: { PATH: `${process.env.PATH}:/usr/bin:/bin` } });
  const ours = paths.map((path) => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
  const descriptors = paths.map((path) => openSync(path, 'w'));
  for (const path of paths) rmSync(path);
  return {
    descriptors,
    handOver: () => {
      for (const descriptor of descriptors) closeSync(descriptor);
      return ours.map((fd) => new Socket({ fd, writable: false }));
    },
  };
}
