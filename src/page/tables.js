// The top-down trees, and tables of plain values.

function valueCell(row, unit = '') {
  return element('td', {class: `number ${row.quality}`},
    row.value == null ? 'n/a' : SIGNS[row.quality] + preciseAs(row, row.value) + unit);
}

function remarkCell(row) {
  return element('td', {class: `remark ${row.quality === 'exact' ? 'faint' : row.quality}`}, remark(row));
}

function valueTable(rows) {
  const hasPlaces = rows.some(placeOf);
  return element('table', {class: 'values'}, rows.map((row) => element('tr', {},
    hasPlaces && element('td', {class: 'faint'}, placeOf(row)),
    element('td', {}, row.name), valueCell(row), element('td', {class: 'faint'}, row.unit),
    remarkCell(row))));
}

function drawValues(rows) {
  const byRegion = Map.groupBy(rows, (row) => row.region);
  const whole = byRegion.get(undefined);
  byRegion.delete(undefined);
  if (byRegion.size) {
    section('regions', 'Regions', [...byRegion].flatMap(([name, own]) => [
      element('h3', {}, name, element('span', {class: 'faint'},
        ` · ${fullNumber(own[0].calls)} ${own[0].calls === 1 ? 'call' : 'calls'}`)),
      valueTable(own)]));
  }
  if (whole) section('values', 'All values', valueTable(whole));
}

function treeLine(node, byName) {
  const percent = (value) => Math.min(100, Math.max(0, node.unit === '%' ? value : 100 * value));
  const parent = byName.get(node.parent);
  node.minor = parent && (parent.minor || !parent.over_threshold) && !node.bottleneck;
  const classes = [node.minor && 'minor', node.over_threshold && 'over', node.bottleneck && 'bottleneck'];
  return element('tr', {class: classes.filter(Boolean).join(' ')},
    element('td', {class: 'name', style: `padding-left: ${18 * (node.level - 1)}px`}, node.name),
    valueCell(node, node.unit),
    element('td', {}, element('div', {class: 'track'},
      isSound(node) && element('div', {class: 'bar', style: `width: ${percent(node.value)}%`}),
      isSound(node) && node.low != null && element('div', {class: 'margin',
        style: `left: ${percent(node.low)}%; right: ${100 - percent(node.high)}%`}))),
    remarkCell(node));
}

function treeTitle(node) {
  return [node.region, placeOf(node)].filter(Boolean).join(' ');
}

function drawTrees(nodes) {
  if (!nodes.length) return;
  const box = element('input', {type: 'checkbox'});
  const trees = [...Map.groupBy(nodes, treeTitle)].flatMap(([title, own]) => {
    const byName = new Map(own.map((node) => [node.name, node]));
    return [title && element('h3', {}, title),
      element('table', {class: 'tree'}, own.map((node) => treeLine(node, byName)))];
  });
  const card = section('topdown', 'Top-down', nodes.some((node) => node.minor) &&
    element('p', {class: 'hint'}, element('label', {}, box, ' also what lies under a small share')), trees);
  box.addEventListener('change', () => card.classList.toggle('everything', box.checked));
}
