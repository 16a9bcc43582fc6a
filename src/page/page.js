// Puts the page together, findings first.

function treeFindings(nodes) {
  const verdicts = nodes.filter((node) => node.verdict).slice(0, 8);
  const advice = (node) => [node.remedy && ` ${node.remedy}`,
    ...(node.locate ? [' To locate it: ', element('code', {}, node.locate)] : [])];
  return verdicts.map((node, i) => [treeTitle(node) && `${treeTitle(node)}: `, element('b', {}, node.verdict),
    ...(node.remedy === verdicts[i + 1]?.remedy ? [] : advice(node))]);
}

function trafficFindings(routes) {
  const flow = busiestFlow(routes);
  if (!flow?.value) return [];
  const share = flow.share ? `, ${shortNumber(100 * flow.share)}% of its peak` : '';
  return [[`The busiest route is ${flow.direction}s of ${flow.destination} by ${flow.source} on ${flow.scope}: ${
    flowText(flow)}${share}.`]];
}

function qualityFinding(rows) {
  const counts = Map.groupBy(rows, (row) => row.quality);
  const parts = Object.values(QUALITIES).filter((quality) => counts.has(quality))
    .map((quality) => element('span', {class: quality}, `${counts.get(quality).length} ${quality}`));
  return ['Values: ', ...parts.flatMap((part, i) => (i ? [', ', part] : [part])), '.',
    counts.has('impossible') && ' Draw no conclusion from an impossible one.'];
}

function drawPage(data) {
  document.title = `pmukit: ${data.title}`;
  const nodes = data.trees.filter((row) => row.level);
  const routes = data.routes.filter((row) => row.route);
  const rows = data.rows.filter((row) => row.name);
  document.querySelector('main').append(element('h1', {}, data.title),
    element('div', {class: 'facts'}, data.facts.flatMap((name, i) => (i % 2 ? []
      : element('span', {}, element('span', {class: 'faint'}, `${name} `), data.facts[i + 1])))));
  const findings = [...treeFindings(nodes), ...trafficFindings(routes), ...data.notes.map((note) => [note]),
    qualityFinding(rows.length ? rows : routes)];
  section('findings', 'Findings', element('ul', {}, findings.map((parts) => element('li', {}, parts))));
  drawTrees(nodes);
  drawTraffic(routes);
  drawHeat(data.heat);
  drawSeries(data.series);
  drawValues(rows);
}

drawPage(JSON.parse(document.getElementById('data').textContent));
