// Small pieces that every section uses. Text only ever enters the page as text nodes.

function element(tag, attributes, ...children) {
  const node = ['svg', 'path', 'rect', 'text', 'g', 'title'].includes(tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

function section(id, title, ...children) {
  const node = element('section', {id}, element('h2', {}, title), ...children);
  document.querySelector('main').append(node);
  return node;
}

const QUALITIES = {e: 'exact', s: 'scaled', i: 'impossible', u: 'unavailable'};
const SIGNS = {exact: '', scaled: '~', impossible: '!', unavailable: ''};

const isSound = (row) => ['exact', 'scaled'].includes(row.quality);

const fullNumber = new Intl.NumberFormat('en-US', {
  maximumSignificantDigits: 4, maximumFractionDigits: 0, roundingPriority: 'morePrecision'}).format;

// No more decimals than the row's margin makes worth reading.
function preciseAs(row, number) {
  if (!(row.high > row.low)) return fullNumber(number);
  const decimals = Math.min(6, Math.max(0, Math.ceil(-Math.log10((row.high - row.low) / 2))));
  return number.toLocaleString('en-US', {minimumFractionDigits: decimals, maximumFractionDigits: decimals});
}

function shortNumber(number) {
  const power = Math.min(4, Math.max(0, Math.floor(Math.log10(Math.abs(number)) / 3)));
  return Number((number / 1000 ** power).toPrecision(3)) + ['', ' k', ' M', ' G', ' T'][power];
}

function withUnit(number, unit) {
  if (!/^(B$|B\/|\/)/.test(unit)) return `${fullNumber(number)} ${unit}`.trim();
  const text = shortNumber(number);
  return text + (/[kMGT]$/.test(text) ? '' : ' ') + unit;
}

function figure(value, quality, unit) {
  return value == null ? 'no value'
    : SIGNS[quality] + withUnit(value, unit) + (quality === 'exact' ? '' : ` (${quality})`);
}

function remark(row) {
  const parts = [];
  if (row.quality === 'scaled') {
    const share = row.coverage < 1 ? ` from ${shortNumber(100 * row.coverage)}% of the time` : '';
    const range = row.low == null ? '' : `, ${preciseAs(row, row.low)} to ${preciseAs(row, row.high)}`;
    parts.push(`estimated${share}${range}`);
  }
  if (row.reason) parts.push(`${row.quality}: ${row.reason}`);
  if (row.spread) parts.push(`±${shortNumber(100 * row.spread)}% over ${row.runs} runs`);
  if (row.caveat) parts.push(row.caveat);
  return parts.join('; ');
}

function placeOf(row) {
  return [row.scope !== 'all' && row.scope, row.cgroup, row.pmu].filter(Boolean).join(' ');
}

function chooser(label, names, choose) {
  const select = element('select', {}, names.map((name) => element('option', {}, name)));
  select.addEventListener('change', () => choose(select.selectedIndex));
  return element('label', {}, label, ' ', select);
}
