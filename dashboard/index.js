// The Context tab. Hermes loads this file as it is, and supplies React and the components.
// People's text only ever becomes a React child, so it stays text.
(function () {
  "use strict";

  const NAME = "hermes-context-notifier";
  const { React, authedFetch, components } = window.__HERMES_PLUGIN_SDK__;
  const { Badge, Button, Card, CardContent, CardHeader, CardTitle, Input, Select, SelectOption } = components;
  const { createElement: h, Fragment, useEffect, useLayoutEffect, useRef, useState } = React;

  const REFRESH_MS = 5000;
  const SLOW_MS = 1000;
  const LONGEST_MS = 60000;
  const PAGE_SIZE = 30;
  const SOON = 62; // percent of the wall, as in the verdicts
  const URGENT = 85;

  // -- Words and figures --

  function size(tokens) {
    const thousands = Math.round(tokens / 1000);
    if (tokens < 1000) return String(tokens);
    return thousands < 1000 ? `${thousands}K` : `${Number((tokens / 1e6).toFixed(1))}M`;
  }

  const count = (number, noun, plural = `${noun}s`) => `${number.toLocaleString()} ${number === 1 ? noun : plural}`;
  const levelOf = (percent) => (percent >= URGENT ? "urgent" : percent >= SOON ? "soon" : "fine");
  const nameOf = (row) => row.user || row.who;
  const TIME = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
  const when = (time) => TIME.format(new Date(time));

  function ago(time) {
    const minutes = Math.floor((Date.now() - new Date(time)) / 60000);
    if (minutes < 60) return minutes < 1 ? "just now" : `${minutes} min ago`;
    return minutes < 1440 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} d ago`;
  }

  // Tokens, with money where Hermes has a price. A plus says that some of them have none.
  function priced({ tokens, usd, unpriced_tokens }) {
    return usd ? `${size(tokens)} ($${usd.toFixed(usd < 0.01 ? 4 : 2)}${unpriced_tokens ? "+" : ""})` : size(tokens);
  }

  function forecastOf(row) {
    if (row.percent >= 100) return "at the wall";
    return row.turns_left ? `${count(row.turns_left, "turn")} left` : row.percent >= URGENT ? "near the wall" : "";
  }

  // A sentence of ours, with its `commands` set as code.
  const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", { key: index }, part) : part));

  // -- Requests --

  // Resolves to the response, or rejects with {problem, remedy}.
  async function request(path, query, method = "GET") {
    const given = Object.entries(query).filter(([, value]) => value);
    const signal = method === "GET" ? AbortSignal.timeout(LONGEST_MS) : undefined;
    const response = await authedFetch(`/api/plugins/${NAME}/${path}?${new URLSearchParams(given)}`, { method, signal }).catch(
      () => Promise.reject({ problem: "The dashboard does not answer.", remedy: "Check the network, and that `hermes dashboard` is running." }),
    );
    if (response.ok && !response.headers.get("content-type")?.includes("html")) return response;
    const { detail } = await response.json().catch(() => ({}));
    if (detail?.problem) throw { ...detail, status: response.status };
    if (response.status === 401) throw { problem: "The dashboard no longer knows this page.", remedy: "Reload it, and sign in if you are asked to." };
    if (query.profile && typeof detail === "string" && detail.includes(query.profile)) throw { problem: detail }; // Hermes' own
    throw {
      problem: `The plugin's routes gave no answer (status ${response.status}).`,
      remedy: "Restart `hermes dashboard`, which loads them when it starts. Hermes' log says why if that fails.",
    };
  }

  // A route's JSON, asked for again while the page is visible. After a failure the last data stays.
  // With a `revision`, it is asked for again only when that changes, or after a failure.
  function useLive(path, query, revision) {
    const [state, setState] = useState({});
    const [asked, setAsked] = useState(0);
    useEffect(() => {
      let isCurrent = true;
      let timer = setTimeout(load, query.search ? 200 : 0);
      async function load() {
        if (document.hidden) return void (timer = setTimeout(load, 500));
        timer = setTimeout(() => setState((last) => ({ ...last, isSlow: true })), SLOW_MS);
        const { data, error } = await request(path, query)
          .then((response) => response.json())
          .then((data) => ({ data }), (error) => ({ error }));
        if (!isCurrent) return;
        clearTimeout(timer);
        const isRefused = error?.status < 500; // so the last data is no longer true
        setState((last) => (error ? { data: isRefused ? null : last.data, error } : { data, revision }));
        if (!revision || (error && !isRefused)) timer = setTimeout(load, REFRESH_MS);
      }
      return () => {
        isCurrent = false;
        clearTimeout(timer);
      };
    }, [path, JSON.stringify(query), revision, asked]);
    return { ...state, reload: () => setAsked((times) => times + 1) };
  }

  // A request that a button makes. Its failure goes when the conversation changes, or the lost server answers with a `page`.
  function useAction(action, page) {
    const [state, setState] = useState({});
    useEffect(() => setState((last) => (last.error && !last.error.status ? {} : last)), [page]);
    useEffect(() => setState((last) => (last.error ? {} : last)), [page?.revision]);
    function run() {
      if (state.isBusy) return;
      setState({ isBusy: true });
      action().then(
        () => setState({}),
        (error) => setState({ error }),
      );
    }
    return { ...state, run };
  }

  // -- The address --

  // The view is in the query, which Hermes keeps through its login and its choice of profile. It drops a fragment.
  const DEFAULTS = { profile: "", search: "", platform: "", sort: "fullest", reverse: false, limit: PAGE_SIZE, key: "" };

  function readAddress() {
    const given = { ...DEFAULTS, ...Object.fromEntries(new URLSearchParams(location.search)) };
    return {
      ...given,
      sort: COLUMNS.some(([sort]) => sort === given.sort) ? given.sort : DEFAULTS.sort,
      reverse: given.reverse === "true",
      limit: Math.min(Math.max(parseInt(given.limit, 10) || PAGE_SIZE, 1), 100000),
    };
  }

  function linkTo(changes) {
    const chosen = Object.entries({ ...readAddress(), ...changes }).filter(([name, value]) => value !== DEFAULTS[name]);
    return `${location.pathname}${chosen.length ? "?" : ""}${new URLSearchParams(chosen)}`;
  }

  function go(changes, how = "replaceState") {
    history[how](history.state, "", linkTo(changes));
    dispatchEvent(new PopStateEvent("popstate", { state: history.state })); // which Hermes' router follows too
  }

  function Link({ to, children, ...more }) {
    function onClick(event) {
      if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
      event.preventDefault();
      go(to, "pushState");
    }
    return h("a", { href: linkTo(to), onClick, ...more }, children);
  }

  // Hermes' router and its choice of profile change the address without an event.
  function useAddress() {
    const [, setSearch] = useState(location.search);
    useEffect(() => {
      const look = () => setSearch(location.search);
      const timer = setInterval(look, 100);
      addEventListener("popstate", look);
      return () => {
        clearInterval(timer);
        removeEventListener("popstate", look);
      };
    }, []);
    return readAddress();
  }

  // How the list was left in this browser tab: its view, how far it was scrolled, and the row that had the focus.
  const leftAt = () => JSON.parse(sessionStorage.getItem(NAME) || "{}");
  const leave = (changes) => sessionStorage.setItem(NAME, JSON.stringify({ ...leftAt(), ...changes }));

  function usePlace(view, isDrawn) {
    useEffect(() => leave({ view }), [JSON.stringify(view)]);
    useLayoutEffect(() => {
      if (!isDrawn) return;
      const scroller = document.querySelector(".hcn").closest("main") || document.scrollingElement;
      const { top, row } = leftAt();
      if (row) document.querySelector(`.hcn [data-key="${CSS.escape(row)}"]`)?.focus({ preventScroll: true });
      scroller.scrollTop = top || 0;
      const save = () => leave({ top: scroller.scrollTop });
      addEventListener("pagehide", save);
      return () => {
        save();
        removeEventListener("pagehide", save);
      };
    }, [isDrawn]);
  }

  // -- Small parts --

  const div = (className, ...children) => h("div", { className }, ...children);
  const muted = (...children) => h("span", { className: "hcn-muted" }, ...children);
  const note = (...children) => h("p", { className: "hcn-muted" }, ...children);
  const theirs = (text) => h("bdi", null, text);
  const button = (label, onClick, more) => h(Button, { size: "sm", outlined: true, className: "hcn-button", onClick, ...more }, label);

  function Message({ level, problem, remedy }) {
    return h(
      "div",
      { className: `hcn-message hcn-${level}`, role: level === "urgent" ? "alert" : "status" },
      h("strong", null, problem),
      remedy && h("p", null, withCode(remedy)),
    );
  }

  function failure(error, hasOldData) {
    if (!error) return null;
    const remedy = `${error.remedy || ""}${hasOldData ? " What follows is from before." : ""}`;
    return h(Message, { level: "urgent", problem: error.problem || "The answer could not be read.", remedy });
  }

  const GATEWAY_MESSAGES = {
    stopped: {
      problem: "The gateway is not running.",
      remedy: "Chats get no replies, and their figures are from when it last ran. Start it with `hermes gateway start`.",
    },
    without_plugin: {
      problem: "The running gateway has not loaded the plugin.",
      remedy: "Nothing is being recorded. Run `hermes gateway restart`, and then `hermes carry check`.",
    },
  };

  const waiting = (isSlow) => isSlow && h("p", { className: "hcn-waiting", role: "status" }, "Waiting for the dashboard…");

  function Section({ title, children }) {
    return h(
      Card,
      { role: "region", "aria-label": title },
      h(CardHeader, null, h(CardTitle, null, title)),
      h(CardContent, null, div("hcn-stack", ...React.Children.toArray(children))),
    );
  }

  function Figures({ figures }) {
    const cards = figures.map(([label, value, remark, level]) =>
      h(
        Card,
        { key: label, className: `hcn-figure hcn-${level || "fine"}` },
        h("dt", null, label),
        h("dd", null, h("b", null, value), " ", muted(remark)),
      ),
    );
    return h("dl", { className: "hcn-figures" }, cards);
  }

  function Gauge({ row }) {
    const fill = h("span", { style: { width: `${Math.min(row.percent, 100)}%` } });
    return div(
      `hcn-gauge hcn-${levelOf(row.percent)}`,
      h("span", { className: "hcn-bar", "aria-hidden": true }, fill),
      h("b", null, `${row.percent}%`),
      muted(row.used ? `${row.estimated ? "~" : ""}${size(row.used)}/${size(row.wall)}` : "empty"),
    );
  }

  function noticesBadge(row) {
    const label = row.muted ? "muted" : { quiet: "quiet", off: "notices off" }[row.notices];
    return label && h(Badge, { tone: "outline", className: "hcn-badge" }, label);
  }

  // -- The list --

  // Each column's order, its heading, and the direction in which that order starts.
  const COLUMNS = [
    ["user", "Who", "ascending"],
    ["platform", "Platform", "ascending"],
    ["title", "Title", "ascending"],
    ["fullest", "Context", "descending"],
    ["forecast", "Forecast", "ascending"],
    ["recent", "Active", "descending"],
  ];

  // `home` is the name of the profile, also where the address has none.
  const capWarning = ({ waiting }) => waiting && h(Message, { level: "soon", problem: waiting, remedy: "The setting is `daily_tokens`. Handoffs and recall go on." });

  // `total` is a conversation's.
  function Spending({ spending, total }) {
    const rows = [...(total ? [["In all", total]] : []), ...Object.entries(spending.days)].map(([day, spent]) =>
      h("tr", { key: day }, h("th", { scope: "row" }, day), ...[priced(spent.chat), `~${size(spent.added_tokens)}`, priced(spent.extraction)].map((cell) => h("td", null, cell))),
    );
    const headings = ["Day", "Chat", "Of it added", "Extraction"].map((heading) => h("th", { key: heading, scope: "col" }, heading));
    const cap = spending.daily_tokens;
    return h(
      Section,
      { title: "Tokens spent" },
      cap != null && note(`Today's cap: ${spending.used_today.toLocaleString()} of ${count(cap, "token")} used.`),
      rows.length ? h("table", { className: "hcn-spending" }, h("thead", null, h("tr", null, headings)), h("tbody", null, rows)) : note("Nothing in the last 30 days."),
      note("The bill is the chat plus extraction. What the plugin added to requests is an estimate, and part of the chat's."),
    );
  }

  function ListPage({ profile, home, view }) {
    const { data, error, isSlow } = useLive("conversations", { profile, ...view });
    usePlace(view, Boolean(data));
    if (!data) return h(Fragment, null, waiting(isSlow), failure(error) || note("Loading…"));
    const change = (changes) => go({ limit: PAGE_SIZE, ...changes });
    const { conversations: rows, totals, matching } = data;
    const platforms = Object.entries({ ...(view.platform && { [view.platform]: 0 }), ...data.platforms });
    const figures = [
      ["Live", data.live.toLocaleString(), data.live === 1 ? "conversation" : "conversations"],
      ["Near the wall", data.near_wall.toLocaleString(), `at ${URGENT}% or more`, data.near_wall && "urgent"],
      ["Notices", totals.notices.toLocaleString(), "sent"],
      ["Handoffs", totals.handoffs.toLocaleString(), `${totals.undos.toLocaleString()} undone`],
      ["Compactions", totals.compactions.toLocaleString(), "by Hermes"],
      ["Extraction", size(totals.extraction_tokens), `tokens in ${count(totals.extractions, "call")}`],
    ];
    const filters = div(
      "hcn-filters",
      h(Input, {
        type: "search",
        "aria-label": "Search",
        placeholder: "Search",
        value: view.search,
        onChange: (event) => change({ search: event.target.value }),
      }),
      h(
        "label",
        { onClick: (event) => event.preventDefault() }, // or a click on an option would open the menu again
        h("span", { className: "hcn-unseen" }, "Platform"),
        h(
          Select,
          { value: view.platform, onValueChange: (platform) => change({ platform }) },
          h(SelectOption, { value: "" }, "All platforms"),
          ...platforms.filter(([name]) => name).map(([name, live]) => h(SelectOption, { value: name }, `${name} (${live})`)),
        ),
      ),
    );
    const footer = div(
      "hcn-row",
      h("p", { className: "hcn-muted", role: "status" }, rows.length ? `Showing ${rows.length.toLocaleString()} of ${matching.toLocaleString()}.` : "No live conversation matches."),
      matching > rows.length && button("Show more", () => change({ limit: view.limit + 2 * PAGE_SIZE })),
    );
    const empty = h(Message, {
      level: "fine",
      problem: "No live conversations.",
      remedy: "One is listed from its first reply with the plugin enabled. Write to your agent, or run `hermes carry check` if you have.",
    });
    return h(
      Fragment,
      null,
      waiting(isSlow),
      failure(error, true),
      capWarning(data.spending),
      h(Figures, { figures }),
      platforms.length ? h(Fragment, null, filters, rows.length > 0 && h(Table, { rows, home, view, change }), footer) : empty,
      h(Spending, { spending: data.spending }),
    );
  }

  function Table({ rows, home, view, change }) {
    const headings = COLUMNS.map(([sort, heading, first]) => {
      const isChosen = view.sort === sort;
      const isAscending = (first === "ascending") !== view.reverse;
      const arrow = h("span", { "aria-hidden": true }, isChosen ? (isAscending ? " ↑" : " ↓") : "");
      return h(
        "th",
        { key: sort, scope: "col", "aria-sort": isChosen ? (isAscending ? "ascending" : "descending") : undefined },
        h("button", { type: "button", onClick: () => change({ sort, reverse: isChosen && !view.reverse }) }, heading, arrow),
      );
    });
    const body = rows.map((row) =>
      h(
        "tr",
        { key: row.key },
        h(
          "th",
          { scope: "row" },
          h(Link, { to: { profile: home, key: row.key }, "data-key": row.key, onFocus: () => leave({ row: row.key }), onPointerUp: () => leave({ row: row.key }) }, theirs(nameOf(row))),
          row.user && row.chat && muted(" in ", theirs(row.chat)),
          noticesBadge(row),
        ),
        h("td", { className: "hcn-muted" }, row.platform),
        h("td", null, row.title ? theirs(row.title) : muted("Untitled")),
        h("td", null, h(Gauge, { row })),
        h("td", null, forecastOf(row)),
        h("td", { className: "hcn-muted", title: when(row.last_active) }, ago(row.last_active)),
        h("td", { className: "hcn-spent" }, h("span", null, `Chat ${priced(row.spent.chat)}`), muted(`of it added ~${size(row.spent.added_tokens)}`), muted(`extraction ${priced(row.spent.extraction)}`)),
      ),
    );
    const table = h(
      "table",
      { className: "hcn-table", "aria-label": "Live conversations" },
      h("thead", null, h("tr", null, headings, h("th", { scope: "col", className: "hcn-spent" }, "Spent"))),
      h("tbody", null, body),
    );
    return h(Card, null, table);
  }

  // -- The plot --

  const MARKS = {
    compaction: ["◆", "Compaction"],
    handoff: ["▼", "Handoff"],
    undo: ["▲", "Undo"],
    new: ["■", "New session"],
    reset: ["□", "Automatic reset"],
    switch: ["◇", "Change of session"],
    notice: ["●", "Notice"],
    extraction: ["|", "Extraction"],
  };
  const isAside = (event) => event.kind === "notice" || event.kind === "extraction";

  // Each event with its step and its height. A notice or an extraction shares the step before it.
  function seriesOf(page) {
    const events = [];
    let last = { step: -1, height: 0, wall: page.wall };
    function add(event) {
      const height = event.kind === "now" ? event.tokens : event.tokens || last.height;
      if (!isAside(event)) last = { step: last.step + 1, height, wall: event.wall || last.wall, kind: event.kind };
      events.push({ ...last, step: Math.max(last.step, 0), kind: event.kind, at: event.at, tokens: event.tokens });
    }
    page.events.forEach(add);
    if (last.kind !== "reading" || last.height !== page.used) add({ kind: "now", at: Date.now(), tokens: page.used, wall: page.wall });
    return events;
  }

  function readoutOf({ kind, at, tokens, height, wall }) {
    const amount = `${height.toLocaleString()} tokens, ${Math.floor((100 * height) / wall)}% of the wall`;
    if (kind === "now") return height ? `Now: about ${amount}` : "Now: nothing has been said yet";
    if (kind === "reading") return `${when(at)}: ${amount}`;
    return `${when(at)}: ${MARKS[kind][1]}${kind === "extraction" ? `, which used ${count(tokens, "token")}` : ` at ${amount}`}`;
  }

  function useWidth() {
    const element = useRef(null);
    const [width, setWidth] = useState(600);
    useEffect(() => {
      const observer = new ResizeObserver(([entry]) => setWidth(entry.contentRect.width));
      observer.observe(element.current);
      return () => observer.disconnect();
    }, []);
    return [element, width];
  }

  // One step for each turn and each move, so that a quiet night does not squeeze a busy hour.
  function Plot({ page }) {
    const [element, width] = useWidth();
    const [pointed, setPointed] = useState(null);
    const events = seriesOf(page);
    const readings = events.filter((each) => !isAside(each));
    const marks = events.filter((each) => MARKS[each.kind]);
    const last = readings.length - 1;
    const ahead = Math.min(page.turns_left || 0, Math.max(6, Math.round(last / 3)));
    const [left, right, top, bottom] = [44, width - 10, 22, width < 500 ? 190 : 250];
    const highest = 1.06 * Math.max(page.wall, ...readings.map((each) => Math.max(each.height, each.wall)));
    const x = (index) => left + 6 + ((right - left - 6) * index) / Math.max(last + ahead, 1);
    const y = (tokens) => bottom - ((bottom - top) * tokens) / highest;
    const line = (className, x1, y1, x2, y2) => h("line", { className, x1, y1, x2, y2 });
    const text = (content, atX, atY, textAnchor, className) => h("text", { x: atX, y: atY, textAnchor, className }, content);

    const power = 10 ** Math.floor(Math.log10(highest / 4));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= highest / 4);
    const grid = Array.from({ length: Math.floor(highest / step) + 1 }, (_, index) => index * step).flatMap((tokens) => [
      line("hcn-grid", left, y(tokens), right, y(tokens)),
      text(size(tokens), left - 6, y(tokens) + 4, "end"),
    ]);
    const tickCount = Math.min(last, Math.floor((x(last) - left) / 220));
    const ticks = Array.from({ length: tickCount + 1 }, (_, tick) => {
      const index = tick && Math.round((tick * last) / tickCount);
      return text(when(readings[index].at), x(index), bottom + 18, tick === 0 ? "start" : tick === tickCount ? "end" : "middle");
    });
    const points = readings.map((each, index) => `${x(index)},${y(each.height)}`).join(" ");
    const walls = readings.map((each, index) => `H${x(index)}V${y(each.wall)}`).join("");
    // Where a mark is drawn. A move's is a line from top to bottom.
    const levelOfMark = (mark) => ({ notice: y(mark.height), extraction: bottom - 3 })[mark.kind];
    const marked = marks.map((mark) => {
      const [atX, atY] = [x(mark.step), levelOfMark(mark)];
      const shapes = {
        notice: [h("circle", { cx: atX, cy: atY, r: 3 })],
        extraction: [line("hcn-tick", atX, bottom - 6, atX, bottom)],
      }[mark.kind] || [line("hcn-event", atX, top - 4, atX, bottom), text(MARKS[mark.kind][0], atX, top - 8, "middle")];
      return h("g", { className: `hcn-${mark.kind}` }, ...shapes);
    });

    const chosen = Math.min(pointed ?? events.indexOf(readings[last]), events.length - 1);
    const readout = readoutOf(events[chosen]);
    function onKeyDown(event) {
      const index = { ArrowLeft: Math.max(chosen - 1, 0), ArrowRight: chosen + 1, Home: 0, End: events.length - 1 }[event.key];
      if (index === undefined) return;
      event.preventDefault();
      setPointed(index);
    }
    // The nearest mark within reach, or else the nearest step.
    function onPointerMove(event) {
      const box = event.currentTarget.getBoundingClientRect();
      const [atX, atY] = [event.clientX - box.left, event.clientY - box.top];
      const distance = (mark) => Math.hypot(x(mark.step) - atX, (levelOfMark(mark) ?? atY) - atY);
      const near = marks.filter((mark) => distance(mark) <= (event.pointerType === "touch" ? 12 : 4));
      const index = Math.min(Math.max(Math.round((atX - x(0)) / (x(1) - x(0))), 0), last);
      setPointed(events.indexOf(near.sort((one, other) => distance(one) - distance(other))[0] || readings[index]));
    }
    const svg = h(
      "svg",
      {
        height: bottom + 24,
        tabIndex: 0,
        role: "slider",
        "aria-label": "Tokens after each turn",
        "aria-valuemin": 1,
        "aria-valuemax": events.length,
        "aria-valuenow": chosen + 1,
        "aria-valuetext": readout,
        onKeyDown,
        onPointerMove,
        onPointerDown: onPointerMove,
        onPointerLeave: (event) => event.pointerType === "mouse" && setPointed(null),
      },
      ...grid,
      ...ticks,
      h("polygon", { className: "hcn-area", points: `${x(0)},${bottom} ${points} ${x(last)},${bottom}` }),
      h("path", { className: "hcn-wall", d: `M${left},${y(readings[0].wall)}${walls}H${right}` }),
      text(`wall ${size(page.wall)}`, right, y(page.wall) - 6, "end", "hcn-wall-label"),
      h("polyline", { className: "hcn-line", points }),
      ahead > 0 && line("hcn-forecast", x(last), y(page.used), x(last + ahead), y(Math.min(page.used + ahead * page.growth, page.wall))),
      ...marked,
      h("circle", { className: "hcn-chosen", cx: x(events[chosen].step), cy: levelOfMark(events[chosen]) ?? y(events[chosen].height), r: 5 }),
    );
    const legend = Object.entries(MARKS)
      .filter(([kind]) => marks.some((mark) => mark.kind === kind))
      .map(([kind, [sign, name]]) => h("li", { key: kind }, h("span", { className: `hcn-${kind}`, "aria-hidden": true }, sign), ` ${name}`));
    return h(
      "div",
      { className: "hcn-plot", ref: element },
      svg,
      div("hcn-row", h("p", null, readout), h("ul", { className: "hcn-legend" }, legend, ahead > 0 && h("li", null, "┄ Forecast"))),
    );
  }

  // -- One conversation --

  const CONTENTS = [
    ["system_prompt", "System prompt"],
    ["tools", "Tool definitions"],
    ["conversation", "Conversation"],
    ["tool_output", "Tool calls and output"],
  ];

  function Contents({ page }) {
    const share = (part) => (100 * page.contents[part]) / Math.max(page.used, 1);
    const segments = CONTENTS.map(([part], index) =>
      h("span", { key: part, className: `hcn-part-${index}`, style: { width: `${share(part)}%` } }),
    );
    const lines = CONTENTS.map(([part, name], index) =>
      h("li", { key: part }, h("i", { className: `hcn-part-${index}` }), name, h("b", null, size(page.contents[part])), muted(`${Math.round(share(part))}%`)),
    );
    return h(
      Section,
      { title: "What fills it" },
      h("div", { className: "hcn-bar hcn-thick", "aria-hidden": true }, segments),
      h("ul", { className: "hcn-contents" }, lines),
      note("The parts are estimates."),
    );
  }

  function Chain({ page }) {
    const parts = page.chain.map((part, index) => {
      const isCurrent = index === page.chain.length - 1;
      const began = { handoff: "Began by a handoff", reset: "Began by a reset" }[part.began] || "Began";
      const facts = [
        part.started_at ? `${began} ${when(part.started_at)}` : "Deleted from Hermes",
        isCurrent ? `now at ${size(page.used)}` : part.used && `left at ${size(part.used)}`,
      ];
      return h(
        "li",
        { key: part.session_id, "aria-current": isCurrent },
        h("b", null, theirs(part.title || "Untitled")),
        note(facts.filter(Boolean).join(", ")),
        h("code", null, part.session_id),
      );
    });
    return h(Section, { title: "Chain" }, h("ol", { className: "hcn-chain" }, parts));
  }

  function Decision({ decision, page, query, onDropped }) {
    const [isAsking, setAsking] = useState(false);
    const name = `D${decision.number}`;
    const drop = useAction(() => request(`conversation/decisions/${decision.number}`, query, "DELETE").then(() => onDropped(name)), page);
    // The first button stays in place, so it keeps the focus, and a second press on it erases nothing.
    const toggle = button(isAsking ? "Keep" : "Drop", () => setAsking(!isAsking), { "aria-label": `${isAsking ? "Keep" : "Drop"} ${name}` });
    const isVerbatim = decision.quote === decision.sentence;
    return h(
      "li",
      null,
      h("b", null, name),
      div(
        "hcn-decision",
        isVerbatim ? h("p", null, h("q", null, theirs(decision.quote))) : h("p", null, theirs(decision.sentence)),
        decision.detail && note(theirs(decision.detail)),
        !isVerbatim && decision.quote && h("blockquote", null, theirs(decision.quote)),
        note(
          theirs(decision.who),
          `, ${when(decision.made_at)} · ${decision.category}${decision.replaces ? ` · replaces D${decision.replaces}` : ""}`,
          !decision.confirmed && h(Badge, { tone: "outline", className: "hcn-badge" }, "unconfirmed"),
        ),
        isAsking && h("p", { role: "status" }, "Erase it for good? It stops holding from the model's next turn."),
        isAsking && failure(drop.error),
      ),
      div("hcn-buttons", toggle, isAsking && button("Erase", drop.run, { destructive: true, "aria-label": `Erase ${name}` })),
    );
  }

  function Decisions({ page, query, reload }) {
    const [dropped, setDropped] = useState("");
    const summary = useRef(null);
    function onDropped(name) {
      setDropped(`${name} is dropped. `);
      summary.current.focus({ preventScroll: true });
      reload();
    }
    const { calls, tokens, failing } = page.extraction;
    const cost = calls ? ` Extraction has used ${size(tokens)} tokens in ${count(calls, "call")}.` : "";
    const standing = page.decisions.length ? `${count(page.decisions.length, "decision")} in force.` : "No decisions are recorded.";
    const ofPage = { ...query, session_id: page.session_id };
    return h(
      Section,
      { title: "Decisions" },
      h("p", { className: "hcn-muted", role: "status", tabIndex: -1, ref: summary }, dropped + standing + cost),
      failing && h(Message, { level: "soon", problem: "The last extraction failed.", remedy: "It is tried again. Hermes' log has the cause." }),
      h(
        "ol",
        { className: "hcn-decisions" },
        page.decisions.map((decision) => h(Decision, { key: decision.number, decision, page, query: ofPage, onDropped })),
      ),
    );
  }

  function Digests({ page }) {
    const span = ({ from, to }) => (when(from) === when(to) ? when(to) : `${when(from)} to ${when(to)}`);
    const items = page.digests.map((digest, index) => h("li", { key: index }, note(span(digest)), h("p", null, theirs(digest.text))));
    return h(
      Section,
      { title: "Digests" },
      note(items.length ? `${count(items.length, "digest")}, oldest first, written by the model.` : "No digests are recorded."),
      items.length > 0 && h("ol", { className: "hcn-texts", tabIndex: 0, "aria-label": "The digests" }, items),
    );
  }

  function Recalled({ page }) {
    const { at, passage_tokens: passages, reminder_tokens: reminder, messages = [], withheld } = page.recalled || {};
    const items = messages.map((each) => h("li", { key: each.id }, note(theirs(each.who), `, ${when(each.at)} · #${each.id}`), h("p", { className: "hcn-passage" }, theirs(each.text))));
    const sentences = [
      at ? `The turn of ${when(at)} was given ${passages ? `${count(passages, "token")} of passages` : "no passages"}` : "Nothing has been added in this session",
      reminder ? `, and a reminder of ${count(reminder, "token")}.` : ".",
      items.length ? " The passages are from these messages." : "",
      withheld ? ` Not shown: ${count(withheld, "message")} that may have been taken back since.` : "",
    ];
    return h(
      Section,
      { title: "What recall last added" },
      note(sentences.join("")),
      items.length > 0 && h("ol", { className: "hcn-texts", tabIndex: 0, "aria-label": "The recalled messages" }, items),
    );
  }

  function Carry({ page, query }) {
    const [isOpen, setOpen] = useState(false);
    return h(
      Section,
      { title: "What a handoff would carry" },
      div(
        "hcn-row",
        h("p", null, `A continuation would start at no more than about ${size(page.after_handoff)}.`),
        button(isOpen ? "Close preview" : "Preview", () => setOpen(!isOpen)),
      ),
      isOpen && h(Preview, { page, query }),
    );
  }

  function Preview({ page, query }) {
    const { data: carry, error, revision } = useLive("conversation/preview", query, page.revision);
    if (error) return error.status === 409 ? note(error.problem) : failure(error);
    if (!carry) return note("Reading…");
    const some = (carried, left, ...noun) => (left ? `${carried} of ${count(carried + left, ...noun)}` : count(carried, ...noun));
    const facts = [
      some(carry.messages, carry.messages_left, "user message"),
      some(carry.replies, carry.replies_left, "reply", "replies"),
      some(carry.decisions, carry.decisions_left, "decision"),
      carry.open_todos && count(carry.open_todos, "open to-do"),
      carry.files && count(carry.files, "file name"),
    ];
    const sentence =
      `${size(carry.size_before)} → about ${size(carry.size_after)}, with ${facts.filter(Boolean).join(", ")}.` +
      (carry.masked ? ` ${count(carry.masked, "secret")} masked.` : "");
    return h(
      Fragment,
      null,
      h("p", { role: "status" }, revision === page.revision ? sentence : "The conversation has changed. Reading it again…"),
      h("pre", { tabIndex: 0, role: "group", "aria-label": "The text that the new session would be given" }, carry.text),
    );
  }

  async function downloadTranscript(query, page) {
    const response = await request("conversation/transcript", query, "POST");
    const link = document.createElement("a");
    link.download = `${[...`${page.who} - ${page.title || "Untitled"}`].slice(0, 60).join("")}.txt`; // the browser makes it a safe name
    link.href = URL.createObjectURL(await response.blob());
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  }

  const VERDICTS = { "STAY HERE": ["Stay", "fine"], "HAND OFF SOON": ["Hand off soon", "soon"], "HAND OFF NOW": ["Hand off now", "urgent"] };

  function ConversationPage({ query }) {
    const { data: page, error, isSlow, reload } = useLive("conversation", query);
    const download = useAction(() => downloadTranscript(query, page), page);
    useEffect(() => document.querySelector(".hcn-back").focus(), []);
    const top = div(
      "hcn-row",
      h(Link, { to: { key: "" }, className: "hcn-back" }, "← All conversations"),
      waiting(isSlow),
      page && button(download.isBusy ? "Exporting…" : "Download transcript", download.run),
    );
    if (!page) return h(Fragment, null, top, failure(error) || note("Loading…"));
    const [verdict, level] = VERDICTS[page.verdict];
    const about = [page.platform, page.model, `active ${ago(page.last_active)}`, page.auto_at && `hands off by itself at ${page.auto_at}%`];
    const figures = [
      ["Context", `${page.percent}%`, `${page.estimated ? "about " : ""}${page.used.toLocaleString()} tokens`, levelOf(page.percent)],
      ["Wall", size(page.wall), `${page.compacts ? "compaction" : "the model's limit"}; window ${size(page.window)}`],
      ["Forecast", forecastOf(page) || "None", page.growth ? `about ${size(page.growth)} a turn` : "it needs three turns of growth"],
      ["Verdict", verdict, page.reason, level],
    ];
    return h(
      Fragment,
      null,
      top,
      failure(error, true),
      failure(download.error),
      h(
        "header",
        null,
        h("h2", null, theirs(page.title || "Untitled")),
        note(theirs(nameOf(page)), page.user && page.chat && h(Fragment, null, " in ", theirs(page.chat)), ` · ${about.filter(Boolean).join(" · ")}`, noticesBadge(page)),
      ),
      h(Figures, { figures }),
      h(Section, { title: "Tokens after each turn" }, h(Plot, { page })),
      div("hcn-pair", h(Contents, { page }), h(Chain, { page })),
      capWarning(page.spending),
      h(Spending, { spending: page.spending, total: page.spent }),
      h(Decisions, { key: page.chain[0].session_id, page, query, reload }),
      div("hcn-pair", h(Digests, { page }), h(Recalled, { page })),
      h(Carry, { page, query }),
    );
  }

  // -- The tab --

  function Profile({ profile, conversation, view }) {
    const { data: gateway, error } = useLive("gateway", { profile });
    // An address without a profile means whichever is active when it is loaded, so a conversation's names its own.
    useEffect(() => void (conversation && !profile && gateway && go({ profile: gateway.profile })), [conversation, gateway]);
    const message = !error && GATEWAY_MESSAGES[gateway?.state];
    return div(
      "hcn hcn-stack",
      message && h(Message, { level: "soon", ...message }),
      conversation
        ? h(ConversationPage, { key: conversation, query: { profile, key: conversation } })
        : h(ListPage, { profile, home: profile || gateway?.profile || "", view }),
    );
  }

  let lastShown = {}; // outside the tab, which Hermes mounts afresh for each profile

  function ContextTab() {
    const { profile, key, search, platform, sort, reverse, limit } = useAddress();
    const [path, setPath] = useState(null); // the tab's own, once Hermes has added the profile to the address
    useEffect(() => {
      const timer = setTimeout(() => {
        const isBare = linkTo({ profile: "" }) === location.pathname; // as Hermes' own link to the tab is
        if (isBare && leftAt().view) go(leftAt().view);
        setPath(location.pathname);
      });
      return () => clearTimeout(timer);
    }, []);
    useEffect(() => {
      if (!path) return;
      // Another profile was chosen, which does not have the open conversation.
      if (key && key === lastShown.key && lastShown.profile && profile !== lastShown.profile) go({ key: "" });
      lastShown = { profile, key };
    }, [path, profile, key]);
    const view = { search, platform, sort, reverse, limit };
    return path === location.pathname && h(Profile, { key: profile, profile, conversation: key, view }); // a new key leaves nothing of the last profile
  }

  window.__HERMES_PLUGINS__.register(NAME, ContextTab);
})();
