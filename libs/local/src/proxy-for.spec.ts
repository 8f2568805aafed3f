import { proxyFor } from './proxy-for.js';

const proxyOf = (url: string, env: object) => proxyFor(new URL(url), { ...env })?.href;

describe('the proxy for a URL', () => {
  it("is that of the URL's scheme, in upper case before lower, and http unless it says otherwise", () => {
    const env = {
      HTTP_PROXY: 'user:p%40ss@plain.test:3128',
      HTTPS_PROXY: '',
      https_proxy: 'https://secure.test',
    };
    expect(proxyOf('http://a.test', { ...env, http_proxy: 'other.test' })).toBe(
      'http://user:p%40ss@plain.test:3128/',
    );
    expect(proxyOf('https://a.test', env)).toBe('https://secure.test/');
    expect(proxyOf('https://a.test', { HTTP_PROXY: 'plain.test', ALL_PROXY: 'plain.test' })).toBeUndefined();
  });

  it.each([
    ['', ['localhost:1', '127.9.0.1', '[::1]', '[::ffff:127.0.0.1]'], ['a.test', 'a.localhost', '192.0.2.1']],
    ['b.test, *', ['a.test', '192.0.2.1'], []],
    ['A.test', ['a.test', 'x.a.test:8'], ['xa.test', 'a.test.b.test']],
    ['.a.test,*.b.test', ['x.a.test', 'x.b.test'], ['a.test', 'b.test']],
    ['a.test:443,b.test:8', ['a.test', 'b.test:8'], ['a.test:8', 'b.test']],
    ['192.0.2.9/25,2001:db8::/32', ['192.0.2.127', '[2001:db8::5]'], ['192.0.2.128', '[2001:db9::5]']],
    [
      '192.0.2.1,[2001:db8::1]:8,2001:db8::2',
      ['192.0.2.1:9', '[2001:db8::1]:8', '[2001:db8::2]'],
      ['[2001:db8::1]'],
    ],
    ['bücher.test', ['xn--bcher-kva.test'], []],
    ['192.0.2.0/99,192.0.2.0/,:443,.,a.test/8', [], ['192.0.2.0', 'a.test']],
  ])('with no_proxy=%j is none for %j, and stays for %j', (no_proxy, direct, proxied) => {
    const hosts = [...direct, ...proxied];
    expect(hosts.filter((host) => !proxyOf(`https://${host}`, { HTTPS_PROXY: 'p.test', no_proxy }))).toEqual(
      direct,
    );
  });

  it.each(['ftp://user:secret@p.test', 'user:secret@p.test:port'])(
    'cannot be %s, and its password is not shown',
    (HTTPS_PROXY) => {
      expect(() => proxyOf('https://a.test', { HTTPS_PROXY })).toThrow(/^HTTPS_PROXY is not(?!.*secret)/);
    },
  );
});
