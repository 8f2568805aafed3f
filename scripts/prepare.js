// npm runs this after `npm ci` in a clone, before `npm pack`, and when installing from a git URL.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const canBuild = existsSync('node_modules/typescript');
const isBuilt = existsSync('dist/bundle/tfledger.js');

// In a global install from git, npm passes `--global` on to its own attempt to fetch the build tools.
const GLOBAL_SETTING = /^npm_config_(global|location|prefix|install_links)$/i;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !GLOBAL_SETTING.test(name)));
// `npm pack` prints the tarball's name, and nothing else, on standard output.
const run = (command) => execSync(command, { env, stdio: ['ignore', process.stderr, process.stderr] });

if (!canBuild && !isBuilt) run('npm ci --include=dev --ignore-scripts');
// `npm ci --omit=dev` beside a finished build leaves that build alone.
if (canBuild || !isBuilt) run('npm run build');
