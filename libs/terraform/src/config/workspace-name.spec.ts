import { usesWorkspaceName } from './workspace-name.js';

describe("a use of the workspace's name", () => {
  it.each([
    ['a.tf', 'locals { a = terraform.workspace }'],
    ['a.tofu', 'locals { a = var.sizes[tofu.workspace] }'],
    ['a.tf', 'resource "a" "b" {\n tag {\n name = "x-${ terraform . workspace }"\n }\n}'],
    ['a.tf', 'locals {\n a = <<-E\n  %{ if terraform.workspace == "prod" }x%{ endif }\n  E\n}'],
    ['a.tf', 'variable "a" {\n validation { condition = var.a == terraform.workspace }\n}'],
    ['a.tf.json', '{"resource": {"a": {"b": {"tags": [{"name": "x-${terraform.workspace}"}]}}}}'],
  ])('is in %s: %s', (name, text) => expect(usesWorkspaceName(name, text)).toBe(true));

  it.each([
    ['a.tf', '# terraform.workspace\nlocals { a = 1 /* terraform.workspace */ }'],
    ['a.tf', 'locals { a = "terraform.workspace $${terraform.workspace}" }'],
    ['a.tf', 'locals {\n a = <<E\nterraform.workspace\nE\n}'],
    ['a.tf', 'locals { a = [var.terraform.workspace, terraform.workspace_name] }'],
    ['a.tf.json', '{"//": "${terraform.workspace}", "locals": {"a": "terraform.workspace"}}'],
    ['a.tf.json', '{"variable": {"a": {"description": "Was ${terraform.workspace}"}}}'],
  ])('is not in %s: %s', (name, text) => expect(usesWorkspaceName(name, text)).toBe(false));
});
