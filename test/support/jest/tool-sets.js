export const toolSets = process.env.TFLEDGER_TEST_FULL ? ['base', 'heavy'] : ['base'];
