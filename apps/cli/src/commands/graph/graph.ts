import { Option, type Command } from 'commander';
import type { GraphQuery, StateGraph } from '#contract';
import type { DrawingFormat } from '#terraform';
import { withLedger } from '../../connection.js';
import {
  atOption,
  repeatable,
  stateCommand,
  stateName,
  wholeNumber,
  type StateOptions,
} from '../../options.js';
import { printJson, printLines, remark } from '../../output/terminal.js';

interface GraphOptions extends StateOptions, GraphQuery {
  readonly format: DrawingFormat | 'json';
}

async function printDrawing(graph: StateGraph, format: DrawingFormat): Promise<void> {
  const { drawGraph, printCycle } = await import('#terraform');
  printLines(drawGraph(graph, format).trimEnd().split('\n'));
  for (const cycle of graph.cycles) remark(`Cycle: ${printCycle(cycle)}`);
  for (const { from, dependency } of graph.dangling) {
    remark(`Dangling edge: ${from} depends on ${dependency}, which is not in the state.`);
  }
}

export function graphCommand(): Command {
  return stateCommand('graph', 'draw the dependency graph, and report cycles and dangling edges')
    .argument('[address...]', 'draw only these, what they depend on and what depends on them')
    .addOption(repeatable('--target <address>', 'the same as an argument'))
    .addOption(
      new Option('--format <format>', 'what to write').choices(['dot', 'mermaid', 'json']).default('dot'),
    )
    .addOption(atOption())
    .option('--depth <edges>', 'go only this far from the addresses', wholeNumber)
    .option('--all-edges', 'keep the edges that longer paths imply')
    .action(async (addresses: string[], options: GraphOptions) => {
      const state = stateName(options);
      const { at, depth, allEdges, target = [] } = options;
      const query = { at, depth, allEdges, target: [...addresses, ...target] };
      const graph = await withLedger(options, ({ client }) => client.graph.get(state, query));
      if (options.json || options.format === 'json') printJson(graph);
      else await printDrawing(graph, options.format);
    });
}
