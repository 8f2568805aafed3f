// For node --import: a short-lived process cannot be asked for its peak memory from outside.
process.on('exit', () => console.error(`peak kB: ${process.resourceUsage().maxRSS}`));
