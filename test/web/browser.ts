import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { describeWithPackage, type Ledger, onCleanup, PROJECT_ROOT, requireTool } from '../support/index.js';

const WAIT_MS = 60_000;
const NO_BACKGROUND_TRAFFIC = [
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
];

export function describeInBrowser(programs: string[], title: string, suite: () => void): void {
  describeWithPackage('chromium', programs, title, suite);
}

export async function startBrowser(): Promise<Browser> {
  const browser = await chromium.launch({
    executablePath: requireTool('chromium'),
    args: NO_BACKGROUND_TRAFFIC,
  });
  onCleanup(() => browser.close());
  return browser;
}

/** A fresh browser profile on a ledger's UI. */
export class Visit {
  /** Console errors, uncaught errors, alert boxes and requests to other hosts. */
  readonly problems: string[] = [];

  private constructor(
    private readonly ledger: Ledger,
    readonly page: Page,
  ) {
    page.on(
      'console',
      (message) =>
        message.type() === 'error' && this.problems.push(`${message.text()} ${message.location().url}`),
    );
    page.on('pageerror', (error) => this.problems.push(String(error)));
    page.on('dialog', (dialog) => this.problems.push(`A dialog opened: ${dialog.message()}`));
    page.on('request', (request) => {
      if (!request.url().startsWith(`${ledger.url}/`))
        this.problems.push(`A request left for ${request.url()}`);
    });
  }

  static async anonymous(
    browser: Browser,
    ledger: Ledger,
    options: BrowserContextOptions = {},
  ): Promise<Visit> {
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
    onCleanup(() => context.close());
    context.setDefaultTimeout(WAIT_MS);
    return new Visit(ledger, await context.newPage());
  }

  /** Opens a view, such as `graph?state=prod/shop`, signed in. */
  static async to(
    browser: Browser,
    ledger: Ledger,
    view: string,
    token = ledger.token,
    options: BrowserContextOptions = {},
  ): Promise<Visit> {
    const visit = await Visit.anonymous(browser, ledger, options);
    const { code } = await ledger.api('/sign-in-codes', { method: 'POST', token });
    await visit.open(`${view}#sign-in=${code}`);
    await visit.page.getByRole('navigation', { name: 'Main' }).waitFor();
    return visit;
  }

  async open(view: string): Promise<void> {
    await this.page.goto(`${this.ledger.url}/ui/${view}`);
  }

  link(name: string | RegExp): Locator {
    return this.page.getByRole('link', { name, exact: true });
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  /** A box of the graph. */
  box(id: string): Locator {
    return this.page.locator('.graph-box').getByTitle(id, { exact: true });
  }

  /** A labelled section, list or panel. */
  part(name: string): Locator {
    return this.page.getByLabel(name, { exact: true }).last();
  }

  /** Waits until the page, or a part of it, has each text. */
  async sees(texts: (string | RegExp)[], within = this.page.locator('body')): Promise<void> {
    for (const hasText of texts) {
      await within
        .filter({ hasText })
        .waitFor()
        .catch(async () => {
          throw new Error(`${hasText} is not shown. The page says:\n${await this.page.innerText('body')}`);
        });
    }
  }

  /** The serious and critical findings of axe, in both themes. */
  async accessibilityFindings(): Promise<string[]> {
    await this.page.locator('.loading').first().waitFor({ state: 'detached' });
    await this.page.evaluate(readFileSync(join(PROJECT_ROOT, 'node_modules/axe-core/axe.min.js'), 'utf8'));
    const findings: string[] = [];
    for (const colorScheme of ['dark', 'light'] as const) {
      await this.page.emulateMedia({ colorScheme });
      // Only colours differ between the themes.
      const options = {
        resultTypes: ['violations'],
        preload: false,
        ...(colorScheme === 'dark' && { runOnly: 'color-contrast' }),
      };
      const { violations } = await this.page.evaluate<any>(`axe.run(${JSON.stringify(options)})`);
      for (const { id, impact, nodes } of violations) {
        if (impact === 'serious' || impact === 'critical')
          findings.push(`${id} (${colorScheme}): ${nodes[0].html}`);
      }
    }
    return findings;
  }
}
