// Draws Plotly figures in the stylesheet's colours. A figure may name a colour as "var(--accent)".

const getCssVariable = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
const isColorVariable = (value) => typeof value === "string" && /^var\(--[a-z-]+\)$/.test(value);
const parseFigure = (json) =>
  JSON.parse(json, (key, value) => (isColorVariable(value) ? getCssVariable(value.slice(4, -1)) : value));

function applyTheme(layout) {
  const axis = { gridcolor: getCssVariable("--line"), zeroline: false, automargin: true, fixedrange: true };
  return {
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { family: getCssVariable("--sans"), color: getCssVariable("--muted"), size: 12 },
    colorway: ["--accent", "--bad", "--info", "--warn", "--bar"].map(getCssVariable),
    margin: { l: 8, r: 8, t: 8, b: 8 },
    legend: { orientation: "h", y: 1, yanchor: "bottom" },
    hoverlabel: {
      bgcolor: getCssVariable("--surface"),
      bordercolor: getCssVariable("--line"),
      font: { color: getCssVariable("--ink") },
    },
    ...layout,
    template: undefined,
    xaxis: { ...axis, showgrid: false, ...layout.xaxis },
    yaxis: { ...axis, ...layout.yaxis },
  };
}

async function drawPlot(element) {
  const figure = parseFigure(element.dataset.figure);
  if (figure.minWidth) element.style.minWidth = `${figure.minWidth}px`;
  const isNew = !element.classList.contains("js-plotly-plot");
  const config = { displayModeBar: false, responsive: true, showTips: false };
  await Plotly.react(element, figure.data, applyTheme(figure.layout ?? {}), config);
  if (!isNew) return;
  // A figure that is wider than its container starts at its middle.
  element.parentElement.scrollLeft = (element.offsetWidth - element.parentElement.clientWidth) / 2;
  element.on("plotly_click", ({ points }) =>
    element.dispatchEvent(new CustomEvent("plot:click", { bubbles: true, detail: points[0] })),
  );
}

const drawPlots = (root) => root.querySelectorAll("[data-figure]").forEach(drawPlot);

drawPlots(document);
document.addEventListener("htmx:afterSettle", () => drawPlots(document));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawPlots(document));
