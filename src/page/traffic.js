// Who moves how many bytes where: sources on the left, destinations on the right.

const MAP = {width: 560, box: 112, row: 30, widest: 12};

function placeBox(name, lines, x) {
  const top = lines[0].y - MAP.row / 2 + 2;
  const height = lines.at(-1).y - top + MAP.row / 2 - 2;
  const parts = name.split('+');
  const fits = parts.length * 13 <= height;
  const label = (text, offset) => element('text', {
    x: x + MAP.box / 2, y: top + height / 2 + offset, 'text-anchor': 'middle',
    ...(text.length > 17 && {textLength: MAP.box - 8, lengthAdjust: 'spacingAndGlyphs'})}, text);
  return element('g', {}, element('title', {}, name),
    element('rect', {x: x + 1, y: top, width: MAP.box - 2, height, rx: 5}),
    fits ? parts.map((part, i) => label((i ? '+ ' : '') + part, 13 * (i - (parts.length - 1) / 2)))
      : label(name, 0));
}

// Gives each route its own line at both ends, so that no two labels meet.
function ends(routes, side) {
  const byPlace = Map.groupBy(routes, (flows) => flows[0][side]);
  const lineOf = new Map();
  for (const flows of [...byPlace.values()].flat()) lineOf.set(flows, {y: MAP.row * (lineOf.size + 0.5)});
  const x = side === 'source' ? 0 : MAP.width - MAP.box;
  return {lineOf, boxes: [...byPlace].map(([name, own]) => placeBox(name, own.map((flows) => lineOf.get(flows)), x))};
}

function flowText(flow) {
  return flow.value == null ? 'n/a' : SIGNS[flow.quality] + withUnit(flow.value, flow.unit);
}

function routeShapes(flows, from, to, busiest) {
  const bend = MAP.width - MAP.box - 120;
  const widths = flows.map((flow) =>
    (isSound(flow) && flow.unit === 'B/s' && busiest ? 1 + MAP.widest * flow.value / busiest : 1.5));
  const paths = flows.map((flow, i) => {
    const width = widths[i];
    const shift = flows.length > 1 ? (i ? 1 : -1) * (widths[i ? 0 : 1] / 2 + 0.5) : 0;
    const look = !isSound(flow) ? 'unknown' : flow.direction + (flow.quality === 'scaled' ? ' estimate' : '');
    return element('path', {class: look, 'stroke-width': width,
      d: `M${MAP.box} ${from + shift}H${bend}C${bend + 60} ${from + shift} ${bend + 60} ${to + shift} ${bend + 120} ${to + shift}`},
    element('title', {}, `${flow.route} ${flow.direction}: ${flowText(flow)} ${remark(flow)}`));
  });
  const labels = flows.flatMap((flow) => {
    const x = MAP.box + (flow.direction === 'read' ? 10 : 112);
    return [element('rect', {class: 'plate', x, y: from - 9, width: 96, height: 18, rx: 3}),
      element('text', {x: x + 48, y: from + 1, 'text-anchor': 'middle',
        class: flow.quality === 'exact' ? `key-${flow.direction}` : flow.quality,
        ...(flowText(flow).length > 14 && {textLength: 90, lengthAdjust: 'spacingAndGlyphs'})},
      flowText(flow), element('title', {}, `${flow.route} ${flow.direction} ${remark(flow)}`))];
  });
  return [...paths, ...labels];
}

function trafficMap(flows, busiest) {
  const routes = [...Map.groupBy(flows, (flow) => `${flow.route} ${flow.port}`).values()];
  const sources = ends(routes, 'source');
  const destinations = ends(routes, 'destination');
  return element('svg', {viewBox: `0 0 ${MAP.width} ${MAP.row * routes.length}`, role: 'img'},
    routes.flatMap((own) => routeShapes(own, sources.lineOf.get(own).y, destinations.lineOf.get(own).y, busiest)),
    sources.boxes, destinations.boxes);
}

function drawTraffic(routes) {
  const flows = routes.filter((flow) => !flow.total);
  if (!flows.length) return;
  const busiest = busiestFlow(flows)?.value;
  section('traffic', 'Traffic',
    element('p', {class: 'hint'}, 'Who asks is on the left. ', element('b', {class: 'key-read'}, 'Reads'),
      ' and ', element('b', {class: 'key-write'}, 'writes'),
      ' are as wide as their bandwidth. Dashes are estimates, and dots have no sound value.'),
    element('div', {class: 'maps'}, [...Map.groupBy(flows, (flow) => flow.scope)].map(([scope, own]) =>
      element('div', {}, element('h3', {}, scope), trafficMap(own, busiest)))),
    element('details', {}, element('summary', {class: 'faint'}, 'As a table, with totals and caveats'),
      valueTable(routes)));
}

function busiestFlow(flows) {
  return flows.filter((flow) => !flow.total && flow.unit === 'B/s' && isSound(flow))
    .reduce((most, flow) => (most?.value >= flow.value ? most : flow), null);
}
