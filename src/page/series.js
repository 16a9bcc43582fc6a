// A chart for each quantity over time. They zoom together.

const COLOURS = ['#3b7dd8', '#dd7a1f', '#2e9e6b', '#a05cc7', '#1fa0b0', '#c9538a', '#8a8f2a', '#7a8496'];
const MOST_LINES = COLOURS.length;

function byQuantity(tracks) {
  return [...Map.groupBy(tracks, (track) => track.name).values()];
}

// Three of the library's series draw one track: exact, scaled and impossible. The library puts
// labels into the page as HTML, so it gets none of the user's names.
function seriesOptions(times, tracks) {
  const labels = ['time'];
  const series = {};
  tracks.forEach((track, i) => {
    labels.push(`e${i}`, `s${i}`, `i${i}`);
    series[`e${i}`] = {color: COLOURS[i]};
    series[`s${i}`] = {color: COLOURS[i], strokePattern: [5, 3]};
    series[`i${i}`] = {color: '#d33', strokeWidth: 0, drawPoints: true, pointSize: 2};
  });
  const file = times.map((time, at) => [time, ...tracks.flatMap((track) =>
    [...'esi'].map((quality) => (track.qualities[at] === quality ? track.values[at] : NaN)))]);
  return {labels, series, file};
}

function seriesChart(holder, times, all, charts) {
  const largest = (track) => track.values.reduce((most, value) => Math.max(most, value), 0);
  const tracks = all.length > MOST_LINES ? all.toSorted((a, b) => largest(b) - largest(a)).slice(0, MOST_LINES) : all;
  const {name, unit, caveat} = tracks[0];
  const reading = element('div', {class: 'reading'});
  const area = element('div', {class: 'chart'});
  const show = (at) => reading.replaceChildren(at == null ? '' : `${times[at]} s: `,
    ...tracks.map((track, i) => element('span', {style: `color: ${COLOURS[i]}`}, placeOf(track), ' ',
      at == null ? '' : figure(track.values[at], QUALITIES[track.qualities[at]], unit), ' ')));
  holder.append(element('div', {}, element('h3', {title: caveat ?? ''}, name, element('span', {class: 'faint'},
    ` ${unit}`, tracks !== all && ` · the largest ${MOST_LINES} of ${all.length}`, caveat && ' · has a caveat')),
  area, reading));
  show();
  return () => {
    const {file, ...options} = seriesOptions(times, tracks);
    charts.push(new Dygraph(area, file, {
      ...options, legend: 'never', includeZero: true, strokeWidth: 1.4, resizable: 'no',
      gridLineColor: '#8884', axisLineColor: '#888',
      axes: {x: {axisLabelFormatter: (time) => `${Number(time.toFixed(3))} s`, drawGrid: false},
        y: {axisLabelFormatter: shortNumber, axisLabelWidth: 46}},
      highlightCallback: (event, time, points, at) => show(at),
      unhighlightCallback: () => show(),
      zoomCallback(from, to) {
        const dateWindow = this.isZoomed('x') ? [from, to] : null;
        for (const other of charts) if (other !== this) other.updateOptions({dateWindow});
      },
    }));
  };
}

function drawSeries({columns, tracks}) {
  const quantities = byQuantity(tracks).filter((own) => own.some((track) => /[^u]/.test(track.qualities)));
  if (columns.length < 2 || !quantities.length) return;
  const holder = element('div', {class: 'charts'});
  section('series', 'Over time', element('p', {class: 'hint'},
    'Drag to zoom, and double-click to go back. Dashes are estimates, red dots are impossible values, ',
    'and a gap has no value.'), holder);
  const charts = [];
  // All are laid out before any is drawn, since each takes its size from its place.
  quantities.map((own) => seriesChart(holder, columns, own, charts)).forEach((draw) => draw());
}
