import './ui/theme.css';
import './ui/base.css';
import './ui/parts.css';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from './app.js';
import { restoreSession } from './session/session.js';
import { applyTheme, savedTheme } from './shell/theme.js';
import { titleClippedText } from './ui/clipped-titles.js';

applyTheme(savedTheme());
titleClippedText();
const start = await restoreSession();
createRoot(document.getElementById('root') ?? document.body).render(
  <StrictMode>
    <App start={start} />
  </StrictMode>,
);
