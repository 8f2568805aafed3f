// Playwright drives only its own build of Firefox, so the stock one is driven through geckodriver.
import { dirname, join } from 'node:path';
import {
  freePort,
  onCleanup,
  Program,
  requireTool,
  serveOnLoopback,
  tempDir,
  waitFor,
} from '../support/index.js';

const WAIT_MS = 60_000;
const ELEMENT = 'element-6066-11e4-a52e-4f735466cecf';
const ENTER = '\uE007';

const NO_BACKGROUND_TRAFFIC = {
  'app.normandy.enabled': false,
  'app.update.disabledForTesting': true,
  'browser.region.network.url': '',
  'browser.safebrowsing.malware.enabled': false,
  'browser.safebrowsing.phishing.enabled': false,
  'datareporting.healthreport.uploadEnabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'extensions.update.enabled': false,
  'media.gmp-manager.updateEnabled': false,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.dns.disabled': true,
  'network.proxy.allow_bypass': false,
  'network.proxy.failover_direct': false,
  'network.trr.mode': 5,
  'toolkit.telemetry.enabled': false,
};

async function send(url: string, body?: object, method = body ? 'POST' : 'GET'): Promise<any> {
  const response = await fetch(url, {
    method,
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  const { value } = (await response.json()) as { value: any };
  if (!response.ok) throw new Error(`${value.error}: ${value.message}`);
  return value;
}

/** A headless Firefox with a fresh profile. */
export class Firefox {
  private constructor(private readonly session: string) {}

  static async start(): Promise<Firefox> {
    // Whatever the preferences miss ends at this proxy. Firefox sends it nothing that is meant for loopback.
    const deadEnd = `127.0.0.1:${(await serveOnLoopback((_request, response) => response.writeHead(403).end())).port}`;
    const [home, port, socketPort] = [tempDir('firefox'), await freePort(), await freePort()];
    const driver = new Program([requireTool('geckodriver')]).spawn(
      ['--port', `${port}`, '--websocket-port', `${socketPort}`, '--profile-root', home],
      { env: { HOME: home, MOZ_CRASHREPORTER_DISABLE: '1' } },
    );
    await driver.waitForOutput(/Listening on/);
    const alwaysMatch = {
      proxy: { proxyType: 'manual', httpProxy: deadEnd, sslProxy: deadEnd },
      'moz:firefoxOptions': {
        // What conda-forge puts in bin is a script, which geckodriver refuses.
        binary: join(dirname(requireTool('firefox')), 'FirefoxApp/firefox'),
        args: ['-headless', '--width=1440', '--height=900'],
        prefs: NO_BACKGROUND_TRAFFIC,
      },
    };
    const { sessionId } = await send(`http://127.0.0.1:${port}/session`, { capabilities: { alwaysMatch } });
    const session = `http://127.0.0.1:${port}/session/${sessionId}`;
    onCleanup(() => send(session, undefined, 'DELETE'));
    return new Firefox(session);
  }

  async open(url: string): Promise<void> {
    await send(`${this.session}/url`, { url });
  }

  async back(): Promise<void> {
    await send(`${this.session}/back`, {});
  }

  /** Opens a tab and turns to it. Returns the way back to this one. */
  async newTab(): Promise<() => Promise<void>> {
    const before = await send(`${this.session}/window`);
    await send(`${this.session}/window`, await send(`${this.session}/window/new`, { type: 'tab' }));
    return () => send(`${this.session}/window`, { handle: before });
  }

  /** Clicks the first link or button whose label or text has this in it, once there is one. */
  async click(text: string, within = 'body'): Promise<void> {
    const script = `return [...document.querySelectorAll(arguments[1] + ' :is(a, button):not(:disabled)')]
      .find((control) => (control.ariaLabel ?? control.innerText).includes(arguments[0]))`;
    const control = await this.until(text, () => this.run(script, text, within));
    await send(`${this.session}/element/${control[ELEMENT]}/click`, {});
  }

  /** Clicks the first element that matches, once there is one. */
  async clickOn(selector: string): Promise<void> {
    const element = await this.until(selector, () =>
      this.run('return document.querySelector(arguments[0])', selector),
    );
    await send(`${this.session}/element/${element[ELEMENT]}/click`, {});
  }

  async type(text: string): Promise<void> {
    const actions = [...text.replaceAll('\n', ENTER)].flatMap((value) => [
      { type: 'keyDown', value },
      { type: 'keyUp', value },
    ]);
    await send(`${this.session}/actions`, { actions: [{ type: 'key', id: 'keyboard', actions }] });
  }

  /** Waits until a part of the page has each text. */
  async sees(texts: string[], within = 'body'): Promise<void> {
    for (const text of texts) await this.until(text, async () => (await this.textOf(within)).includes(text));
  }

  private textOf(selector: string): Promise<string> {
    return this.run(
      'return [...document.querySelectorAll(arguments[0])].map((part) => part.innerText).join()',
      selector,
    );
  }

  private run(script: string, ...args: string[]): Promise<any> {
    return send(`${this.session}/execute/sync`, { script, args });
  }

  /** A page that is being replaced cannot be asked, so an error counts as "not yet". */
  private until(text: string, check: () => Promise<any>): Promise<any> {
    return waitFor(text, () => check().catch(() => undefined), WAIT_MS).catch(async () => {
      throw new Error(`${text} is not shown. The page says:\n${await this.textOf('body')}`);
    });
  }
}
