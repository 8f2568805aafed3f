import { Monitor, Moon, Sun } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { applyTheme, savedTheme, THEMES } from './theme.js';

const ICONS = { system: Monitor, light: Sun, dark: Moon };

export function ThemeSwitch(): ReactNode {
  const [theme, setTheme] = useState(savedTheme);
  const next = THEMES[THEMES.indexOf(theme) + 1] ?? THEMES[0];
  const Icon = ICONS[theme];
  const label = `Theme: ${theme}. Switch to ${next}`;
  const switchTheme = (): void => {
    applyTheme(next);
    setTheme(next);
  };
  return (
    <button className="button icon" aria-label={label} title={label} onClick={switchTheme}>
      <Icon />
    </button>
  );
}
