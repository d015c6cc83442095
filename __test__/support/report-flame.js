// Reads the flame graph of an open report as a person would: by pointing at it.
const { nextFrame, texts } = require('./report');

const shown = (page) => page.getByLabel('Shown').textContent();
const canvasOf = (page, graph = 'Call stacks') => page.locator(`canvas[aria-label="${graph}"]`);

/** The middle of a row of the flame graph, a fraction of the way across. Row -1 is the lowest. */
async function pointAt(page, across, row, graph) {
  await canvasOf(page, graph).evaluate((canvas) => canvas.scrollIntoView({ block: 'nearest' }));
  const { x, y, width, height } = await canvasOf(page, graph).boundingBox();
  return [x + width * across, y + (row < 0 ? height : 0) + row * 19 + 9];
}

/** The function under a point, and the first figure of its tooltip. */
async function hover(page, across, row, graph) {
  const [x, y] = await pointAt(page, across, row, graph);
  // Firefox tells of no move that ends where it began.
  for (const dy of [1, 0]) await page.mouse.move(x, y + dy);
  await nextFrame(page);
  return (await texts(page.getByRole('tooltip').locator('h2, dl > :first-child > *'))).join(' ');
}

/** Red, green, blue and alpha near the top of a row, clear of its label. */
const pixelAt = (page, across, row) =>
  canvasOf(page).evaluate(
    (canvas, [x, y]) => [...canvas.getContext('2d').getImageData(canvas.width * x, y * devicePixelRatio, 1, 1).data],
    [across, row * 19 + 1],
  );

async function scrollToEnd(page, region) {
  await page.locator(`${region} .scroller`).evaluate((element) => element.scrollTo(0, element.scrollHeight));
  await nextFrame(page);
}

/** Drags across the timeline, between two fractions of its width. */
async function dragRange(page, from, to) {
  await page.locator('.brush').first().scrollIntoViewIfNeeded();
  const { x, y, width } = await page.locator('.brush').first().boundingBox();
  await page.mouse.move(x + width * from, y + 10);
  await page.mouse.down();
  await page.mouse.move(x + width * to, y + 10);
  await page.mouse.up();
  await nextFrame(page);
}

module.exports = { canvasOf, dragRange, hover, pixelAt, pointAt, scrollToEnd, shown };
