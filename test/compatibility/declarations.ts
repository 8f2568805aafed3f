import { existsSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { PROJECT_ROOT } from '../support/index.js';
import { objectOf, type Schema, type Surface } from './breaking-changes.js';

const ENTRY_POINTS = ['libs/contract/src/client/index.d.ts', 'libs/client/src/index.d.ts'];

/** The package's declarations below `dist`, or below a release's `types`. */
export function entryPointIn(directory: string): string {
  return ENTRY_POINTS.map((path) => join(directory, path)).find(existsSync)!;
}

export const CURRENT_TYPES = entryPointIn(join(PROJECT_ROOT, 'dist'));

/** As a strict user of the package would. In these files `tfledger` is this checkout's build. */
export function compile(files: string[]): ts.Program {
  return ts.createProgram(files, {
    strict: true,
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2023,
    lib: ['lib.es2023.d.ts', 'lib.dom.d.ts'],
    types: [],
    paths: { tfledger: [CURRENT_TYPES] },
  });
}

export function errorsIn(program: ts.Program, path: string): string[] {
  const file = program.getSourceFile(path)!;
  return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].map(
    ({ messageText }) => ts.flattenDiagnosticMessageText(messageText, ' '),
  );
}

export function exportsOf(program: ts.Program, path: string): Map<string, ts.Symbol> {
  const checker = program.getTypeChecker();
  const symbols = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(path)!)!);
  return new Map(
    symbols.map((one) => [one.name, one.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(one) : one]),
  );
}

/**
 * Turns types into schemas. Assignability would not do: it overlooks a lost optional field,
 * and fails on a new status or on any class with a private member.
 */
class Describer {
  readonly definitions: Record<string, Schema> = {};
  private readonly names = new Map<ts.Type, string>();
  private readonly checker: ts.TypeChecker;

  constructor(private readonly program: ts.Program) {
    this.checker = program.getTypeChecker();
  }

  describe(type: ts.Type): Schema {
    if (!this.names.has(type)) {
      const name = String(this.names.size);
      this.names.set(type, name);
      this.definitions[name] = this.define(type);
    }
    return { $ref: this.names.get(type) };
  }

  private define(type: ts.Type): Schema {
    const { checker } = this;
    if (type.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown | ts.TypeFlags.TypeParameter)) return {};
    if (type.isUnion()) return { anyOf: type.types.map((member) => this.describe(member)) };
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) {
      const [name, base] = [type, checker.getBaseTypeOfLiteralType(type)].map((one) =>
        checker.typeToString(one),
      );
      return name === base ? { type: name } : { type: base, const: name };
    }
    if (this.isBuiltIn(type)) {
      const parts = checker.getTypeArguments(type as ts.TypeReference).slice(0, 1);
      return { type: type.symbol.name.replace(/^Readonly/, ''), items: parts[0] && this.describe(parts[0]) };
    }
    const [signature] = [...type.getCallSignatures(), ...type.getConstructSignatures()];
    const values = type.getStringIndexType();
    return {
      ...objectOf(this.membersOf(type)),
      additionalProperties: values && this.describe(values),
      arguments: signature && this.argumentsOf(signature),
      returns: signature && this.describe(signature.getReturnType()),
    };
  }

  private isBuiltIn({ symbol }: ts.Type): boolean {
    if (!symbol?.declarations || !(symbol.flags & ts.SymbolFlags.Interface)) return false;
    return symbol.declarations.some((one) => this.program.isSourceFileDefaultLibrary(one.getSourceFile()));
  }

  private membersOf(type: ts.Type): [string, Schema, boolean][] {
    const isPublic = ({ valueDeclaration: node, name }: ts.Symbol): boolean =>
      !name.startsWith('#') &&
      !(node && ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier);
    return type
      .getProperties()
      .filter(isPublic)
      .map((member) => [
        // The name of a member such as [Symbol.asyncIterator] ends in a number of the compiler's.
        member.name.replace(/@\d+$/, ''),
        this.describe(this.checker.getTypeOfSymbol(member)),
        !(member.flags & ts.SymbolFlags.Optional),
      ]);
  }

  private argumentsOf({ parameters }: ts.Signature): Schema {
    return objectOf(
      parameters.map((parameter, position) => [
        String(position + 1),
        this.describe(this.checker.getTypeOfSymbol(parameter)),
        !this.checker.isOptionalParameter(parameter.valueDeclaration as ts.ParameterDeclaration),
      ]),
    );
  }
}

export function surfaceOfTypes(program: ts.Program, entryPoint: string): Surface {
  const checker = program.getTypeChecker();
  const describer = new Describer(program);
  const members: [string, Schema][] = [];
  for (const [name, symbol] of exportsOf(program, entryPoint)) {
    if (symbol.flags & ts.SymbolFlags.Type)
      members.push([`type ${name}`, describer.describe(checker.getDeclaredTypeOfSymbol(symbol))]);
    if (symbol.flags & ts.SymbolFlags.Value)
      members.push([
        name,
        describer.describe(checker.getBaseTypeOfLiteralType(checker.getTypeOfSymbol(symbol))),
      ]);
  }
  return { root: objectOf(members), definitions: describer.definitions };
}
