import type { RunContext, UnitDependency } from '../../../recording/src/records.js';
import { flag, listOf, objectOf, oneOf, optional, text, yesOrNo, type Field } from './fields.js';

const MAX_PROVIDERS = 500;
const MAX_DEPENDENCIES = 500;

/** The size of a request bounds these. */
const ANY_NUMBER = { maxItems: undefined };
const ANY_LENGTH = { maxLength: undefined };

const label = (description: string): Field<string> => text(description, { maxLength: 512 });

export const ARTIFACT_KIND = { kind: oneOf('Which file.', ['plan-json', 'plan-file']) };

export const RUN_CONTEXT = objectOf<RunContext>({
  engine: objectOf<RunContext['engine']>({
    name: oneOf('The engine.', ['terraform', 'tofu']),
    version: label('Its version.'),
  }),
  providers: listOf(
    objectOf<RunContext['providers'][number]>({
      source: label('Its source address.'),
      version: label('Its version.'),
    }),
    { maxItems: MAX_PROVIDERS },
  ),
  tapped: yesOrNo('Whether provider calls are recorded.'),
  encryptsState: { ...flag('Whether OpenTofu encrypts the state.'), takesNull: true },
  args: listOf(text("The engine's arguments, without the values of variables.", ANY_LENGTH), ANY_NUMBER),
  git: optional(
    objectOf<NonNullable<RunContext['git']>>({
      commit: label('The commit that is checked out.'),
      branch: optional(label('Its branch.')),
      dirty: yesOrNo('Whether the working tree differs from the commit, or may.'),
      unchecked: optional(oneOf('What the runner could not check.', ['changes', 'commit'])),
    }),
  ),
  ciUrl: optional(
    text("The CI job's page.", {
      form: { pattern: /^https?:\/\//, wording: 'begin with http:// or https://' },
    }),
  ),
  host: optional(text('The machine.')),
  directory: optional(text('The working directory.')),
  mirror: optional(
    objectOf<NonNullable<RunContext['mirror']>>({
      location: text('Where the engine keeps the state, if that is not in this ledger.'),
      copies: yesOrNo('Whether the runner copies the state before and after.'),
      marker: optional(text("The run's private directory.")),
      processTable: optional(label("Tells whether another process can see the run's.")),
    }),
  ),
  terragrunt: optional(
    objectOf<NonNullable<RunContext['terragrunt']>>({
      unit: optional(text("The directory of the Terragrunt unit's own files.")),
      dependencies: optional(
        listOf(
          objectOf<UnitDependency>({
            name: label('The label of a dependency block.'),
            state: optional(text('The state in this ledger that it reads.')),
            location: optional(
              text('Where another backend keeps the state that it reads.', {
                form: { pattern: /^\w+:\/\//, wording: 'be a URL such as s3://BUCKET/KEY' },
              }),
            ),
          }),
          { maxItems: MAX_DEPENDENCIES },
        ),
      ),
    }),
  ),
});
