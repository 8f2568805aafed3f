// Loaded ahead of a server, whose clock it moves by CLOCK_SHIFT_MS.
const realNow = Date.now;

Date.now = () => realNow() + Number(process.env.CLOCK_SHIFT_MS);
globalThis.Date = new Proxy(Date, {
  construct: (target, args, made) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], made),
});
