export const APPLY = 'tf apply -auto-approve -no-color';
/** For a step that only prepares the next. */
export const PLAIN_APPLY = '$ENGINE apply -auto-approve >/dev/null';

export const file = (name: string, content = 'var.text', more = '') => `
resource "local_file" "${name}" {
  filename = "${name}.txt"
  content  = ${content}
  ${more}
}
`;

export const TEXT = 'variable "text" { default = "hello" }\n';

/** One file after the other, so that the engine's lines have one order. */
export const TWO_FILES = {
  'main.tf': `${TEXT}${file('a')}${file('b', 'local_file.a.content')}output "text" { value = var.text }\n`,
};
