import { Withheld } from './withheld.js';

describe('withheld values', () => {
  const withheld = new Withheld();
  withheld.add({ headers: { Authorization: 'Bearer tok"en/123' }, insecure: true, scheme: 'https' });

  it.each([
    ['whole', 'Bearer tok"en/123'],
    ['without its scheme', 'tok"en/123'],
    ['across two lines', 'Bearer\n  tok"en/123'],
    ['in JSON', 'Bearer tok\\"en/123'],
    ['in JSON, without its scheme', 'tok\\"en/123'],
    ['in a URL', 'tok%22en%2F123'],
    ['in base64', btoa('Bearer tok"en/123')],
  ])('are taken out of a message that quotes one %s', (_how, quoted) => {
    expect(withheld.scrub(`https says <${quoted}>`)).toBe('https says <(not recorded)>');
  });
});
