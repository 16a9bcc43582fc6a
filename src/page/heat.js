// One quantity for each CPU over time, or for each shire in each region.

const HEAT = {width: 1080, left: 84, bottom: 20, ramp: [[240, 245, 252], [110, 165, 225], [16, 52, 120]]};

function heatColour(share) {
  const along = Math.min(1, Math.max(0, share)) * (HEAT.ramp.length - 1);
  const low = Math.min(Math.floor(along), HEAT.ramp.length - 2);
  return `rgb(${HEAT.ramp[low].map((from, i) => from + (HEAT.ramp[low + 1][i] - from) * (along - low))})`;
}

function columnName(column) {
  return typeof column === 'number' ? `${Number(column.toPrecision(4))} s` : column;
}

function paintHeat(canvas, columns, tracks) {
  const tall = Math.max(2, Math.min(22, Math.floor(600 / tracks.length)));
  const wide = (HEAT.width - HEAT.left) / columns.length;
  const sharpness = 2;
  canvas.width = sharpness * HEAT.width;
  canvas.height = sharpness * (tall * tracks.length + HEAT.bottom);
  const pen = canvas.getContext('2d');
  pen.scale(sharpness, sharpness);
  const most = tracks.reduce((sofar, track) => track.values.reduce((own, value, at) =>
    ('es'.includes(track.qualities[at]) ? Math.max(own, value) : own), sofar), 0);
  const hasExact = tracks.some((track) => track.qualities.includes('e'));
  tracks.forEach((track, line) => track.values.forEach((value, at) => {
    const quality = track.qualities[at];
    const x = HEAT.left + at * wide;
    pen.fillStyle = quality === 'u' ? '#999' : quality === 'i' ? '#d33' : heatColour(most ? value / most : 0);
    pen.fillRect(x, line * tall, wide + 0.5, tall - (tall > 8));
    pen.fillStyle = '#e0a820';
    if (quality === 's' && hasExact) pen.fillRect(x, line * tall, Math.min(4, wide / 3), Math.min(4, tall / 2));
  }));
  Object.assign(pen, {fillStyle: '#7a8496', font: '11px system-ui', textBaseline: 'middle', textAlign: 'right'});
  tracks.forEach((track, line) => line % Math.ceil(14 / tall) ||
    pen.fillText(placeOf(track), HEAT.left - 6, Math.max(6, (line + 0.5) * tall), HEAT.left - 8));
  pen.textAlign = 'center';
  const every = Math.ceil(90 / wide);
  columns.forEach((column, at) => (at + Math.ceil(every / 2)) % every ||
    pen.fillText(columnName(column), HEAT.left + (at + 0.5) * wide, tall * tracks.length + 11, every * wide - 8));
  return {most, tall, wide, hasExact};
}

function drawHeat({columns, tracks}) {
  const quantities = byQuantity(tracks).filter((own) => own.length > 1);
  if (!quantities.length) return;
  const canvas = element('canvas', {});
  const scale = element('span', {class: 'faint'});
  const reading = element('div', {class: 'reading'});
  const show = (index) => {
    const own = quantities[index];
    const {most, tall, wide, hasExact} = paintHeat(canvas, columns, own);
    scale.replaceChildren(' 0', element('span', {class: 'scale',
      style: `background: linear-gradient(to right, ${[0, 0.5, 1].map(heatColour)})`}), withUnit(most, own[0].unit),
    ' · ', element('span', {class: 'scaled'}, hasExact ? 'a yellow corner is an estimate' : 'all are estimates'),
    ', red is impossible, and grey has no value');
    canvas.onmousemove = ({offsetX, offsetY}) => {
      const zoom = HEAT.width / canvas.clientWidth;
      const track = own[Math.floor(offsetY * zoom / tall)];
      const at = Math.floor((offsetX * zoom - HEAT.left) / wide);
      reading.textContent = track && at in columns ? `${placeOf(track)}, ${columnName(columns[at])}: ${
        figure(track.values[at], QUALITIES[track.qualities[at]], track.unit)}` : '';
    };
  };
  section('heat', typeof columns[0] === 'number' ? 'Each CPU' : 'Each shire',
    element('p', {class: 'hint'}, chooser('Show', quantities.map((own) => own[0].name), show), scale),
    element('div', {class: 'heat'}, canvas), reading);
  show(0);
}
