/** Gives text that is cut short its whole self as a tooltip, while the pointer is on it. */
export function titleClippedText(): void {
  addEventListener('pointerover', ({ target }) => {
    const text = target instanceof Element && target.closest<HTMLElement>('.clip');
    if (!text || text.scrollWidth <= text.clientWidth || text.closest('[title]')) return;
    text.title = text.innerText;
    text.addEventListener('pointerleave', () => text.removeAttribute('title'), { once: true });
  });
}
