// A secret stays hidden through each of the engine's own encoding functions.
import fc from 'fast-check';
import { describeEachEngine, Ledger } from '../support/index.js';

const ENCODINGS = {
  url: 'urlencode(p)',
  url_twice: 'urlencode(urlencode(p))',
  json: 'jsonencode({ v = p })',
  json_twice: '"v=${jsonencode(jsonencode({ v = p }))}"',
  json_thrice: '"v=${jsonencode(jsonencode(jsonencode(p)))}"',
  json_in_url: 'urlencode(jsonencode({ v = p }))',
  url_in_json: '"v=${jsonencode(urlencode(p))}"',
  yaml: 'yamlencode({ v = p })',
  yaml_folded: 'yamlencode({ v = "${join(" ", [for i in range(14) : "word"])} ${p}" })',
  quoted: 'format("%q", p)',
  base64: 'base64encode("v=${p}")',
  base64_twice: 'base64encode("v: ${base64encode(p)}")',
  base64_in_url: '"v=${urlencode(base64encode(p))}"',
  json_in_base64: 'base64encode(jsonencode({ v = p }))',
  url_in_base64: 'base64encode(urlencode(p))',
  gzip: 'base64gzip(yamlencode({ v = p }))',
  utf16: 'textencodebase64("echo ${p}", "UTF-16LE")',
};

const character = fc.constantFrom(...'aB3 !"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~é€😀');
const PASSWORDS = fc
  .sample(fc.string({ unit: character, minLength: 10, maxLength: 24 }), { seed: 15, numRuns: 40 })
  .map((text, index) => `Z${text}${index}`);

const MAIN = `variable "passwords" { type = list(string) }
resource "terraform_data" "marked" { triggers_replace = sensitive(var.passwords) }
${Object.entries(ENCODINGS)
  .map(
    ([name, expression]) =>
      `output "${name}" { value = [for p in concat(var.passwords, ["no secret at all"]) : ${expression}] }`,
  )
  .join('\n')}
`;

describeEachEngine('a secret that the engine encodes', (engine) => {
  it('is hidden, and other text is not', async () => {
    const ledger = await Ledger.start();
    const workspace = ledger.workspace(engine, 'encoded', {
      'main.tf': MAIN,
      'terraform.tfvars.json': JSON.stringify({ passwords: PASSWORDS }),
    });
    await workspace.init();
    await workspace.apply();
    const real = (await workspace.state()).outputs;
    const outputs = await ledger.cliIn(workspace).json(['outputs']);

    expect(outputs).toHaveLength(Object.keys(ENCODINGS).length);
    for (const { name, value } of outputs) {
      const shown = value.filter((text: string) => !text.includes('(sensitive)') || text.includes('Z'));
      expect({ [name]: shown }).toEqual({ [name]: [real[name].value.at(-1)] });
    }
  });
});
