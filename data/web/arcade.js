// The arcade's toolbar, training form, files and links. Outside text enters the document only
// through textContent and value.
"use strict";

async function startArcade() {
  const getElement = (id) => document.getElementById(id);
  const stage = getElement("stage");
  const form = getElement("settings");
  const fields = form.elements;
  const SETTING_FIELDS = ["algo", "population", "hidden", "seed", "generations"];
  let runtime, catalog;
  let mode = "menu";
  let currentGame;
  let gameOptions = {}; // from the link
  let genome = null; // {name, bytes}: the latest file that was trained or opened
  let run = null; // {fileName, isRunning, genome}

  function showError(message) {
    const target = getElement("dialog").open ? "form-error" : "error";
    getElement(target).textContent = message;
  }

  // Runs an action of the user, and shows its failure.
  async function runAction(action) {
    getElement("error").textContent = "";
    getElement("form-error").textContent = "";
    try {
      await action();
    } catch (error) {
      showError(error.message);
    }
    updateControls();
    if (!getElement("dialog").open) stage.focus();
  }

  function getChampionElement(game) {
    return getElement(`champion-${game}`);
  }

  function updateControls() {
    for (const button of document.querySelectorAll("[data-mode]")) {
      button.setAttribute("aria-pressed", button.dataset.mode === mode);
    }
    for (const id of ["race", "watch"]) getElement(id).disabled = !getChampionElement(currentGame);
    getElement("run").hidden = !run && !genome;
    getElement("run").classList.toggle("compact", mode !== "train");
    getElement("stop").hidden = !run?.isRunning;
    getElement("show-run").hidden = !run || mode === "train";
    getElement("download").hidden = !genome || genome !== run?.genome;
    getElement("genome-name").textContent = genome?.name ?? "";
    getElement("watch-genome").hidden = !genome;
    getElement("race-genome").hidden = !genome;
    getElement("details").hidden = !getElement("digest").textContent;
  }

  function showMenu() {
    runtime.runCommand("show_menu");
    mode = "menu";
  }

  // `newMode` is "play", "race" or "watch".
  function showGame(newMode, game, newOptions) {
    const options = JSON.stringify(newOptions);
    if (newMode === "play") {
      runtime.runCommand("play_game", options, game);
    } else {
      const champion = getChampionElement(game.toLowerCase());
      if (!champion) throw new Error(`this page has no champion for '${game}'`);
      const command = newMode === "race" ? "race_agent" : "watch_replay";
      runtime.runCommand(command, options, null, decodeBase64(champion.textContent));
    }
    mode = newMode;
    gameOptions = newOptions;
  }

  function showGenome(command, file) {
    runtime.runCommand(command, "{}", file.name, file.bytes);
    mode = "genome";
  }

  async function openFile(file) {
    if (!file) return;
    // One extra byte lets the module report that the file is too large.
    const bytes = new Uint8Array(await file.slice(0, catalog.maxGenomeSize + 1).arrayBuffer());
    showGenome("watch_replay", { name: file.name, bytes });
    genome = { name: file.name, bytes };
  }

  function downloadGenome() {
    const url = URL.createObjectURL(new Blob([run.genome.bytes, "\n"], { type: "application/json" }));
    Object.assign(document.createElement("a"), { href: url, download: run.fileName }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
  }

  // ---- Training ----

  function parsePairs(pairs) {
    return Object.fromEntries(pairs.filter(Boolean).map((pair) => {
      const match = /^([^=]+)=(.*)$/s.exec(pair);
      if (!match) throw new Error(`'${pair}' is not KEY=VALUE`);
      return match.slice(1);
    }));
  }

  function startTraining(game, options, { name, ...settings }) {
    settings.seed ||= String(1 + Math.floor(Math.random() * 999_999));
    const label = name || `${settings.algo ?? game} seed ${settings.seed}`;
    runtime.runCommand("start_training", game, JSON.stringify(options), JSON.stringify(settings), label);
    const stem = name || [game, settings.algo, `seed${settings.seed}`].filter(Boolean).join("-");
    run = { fileName: `${stem}.json`, isRunning: true };
    genome = null;
    mode = "train";
    for (const id of ["digest", "command"]) getElement(id).textContent = "";
    getElement("status").textContent = "Training the first generation";
  }

  function submitForm() {
    const readPairs = (field) => parsePairs(field.value.split(/\s+/));
    const settings = {};
    for (const key of ["name", ...SETTING_FIELDS]) {
      const field = fields.namedItem(key);
      if (!field.disabled && field.value.trim()) settings[key] = field.value.trim();
    }
    const options = fields.difficulty.disabled ? {} : { difficulty: fields.difficulty.value };
    startTraining(currentGame, { ...options, ...readPairs(fields.options) },
                  { ...settings, ...readPairs(fields.settings) });
    getElement("dialog").close();
  }

  function showDefaults(defaults) {
    // A method without a population is slow here and shows no flock, so it is never preselected.
    if (!("population" in defaults) && defaults.algo !== fields.algo.value) {
      requestDefaults({ algo: catalog.methods[0].name });
      return;
    }
    fields.algo.value = defaults.algo;
    getElement("method-summary").textContent =
      catalog.methods.find((method) => method.name === defaults.algo).summary;
    for (const key of ["population", "hidden"]) {
      fields.namedItem(key).disabled = !(key in defaults);
      fields.namedItem(key).placeholder = defaults[key] ?? "not used";
    }
  }

  function requestDefaults(settings) {
    runtime.runCommand("publish_defaults", currentGame, JSON.stringify(settings));
  }

  function openForm() {
    const heading = getElement("dialog-game");
    if (heading.textContent !== currentGame) fields.algo.value = "";
    requestDefaults(fields.algo.value ? { algo: fields.algo.value } : {});
    heading.textContent = currentGame;
    fields.difficulty.disabled = !catalog.games.find((game) => game.name === currentGame).hasDifficulty;
    getElement("dialog").showModal();
  }

  // ---- Outputs of the module, and links ----

  function handleOutput(name, text) {
    switch (name) {
      case "catalog":
        catalog = JSON.parse(text);
        currentGame = catalog.games[0].name;
        fields.algo.append(...catalog.methods.map((method) => new Option(method.name)));
        break;
      case "defaults":
        showDefaults(JSON.parse(text));
        break;
      case "game":
        if (text !== currentGame && ["genome", "train"].includes(mode)) gameOptions = {};
        currentGame = text;
        break;
      case "selection":
        runAction(() => showGame("play", text, {}));
        break;
      case "genome":
        run.genome = { name: run.fileName, bytes: new TextEncoder().encode(text) };
        if (!genome || mode === "train") genome = run.genome;
        break;
      case "finished":
        run.isRunning = false;
        if (text) getElement("status").textContent = `Training failed: ${text}`;
        break;
      case "error":
        showError(text);
        break;
      case "quit":
        runAction(showMenu);
        break;
      default:
        getElement(name).textContent = text;
    }
    updateControls();
  }

  function followLink() {
    const parameters = new URLSearchParams(location.hash.slice(1));
    const linkedMode = ["train", "race", "watch", "play"].find((key) => parameters.has(key));
    const game = parameters.get(linkedMode);
    const options = parsePairs(parameters.getAll("set"));
    parameters.delete("set");
    parameters.delete(linkedMode);
    if (linkedMode === "train") {
      startTraining(game, options, Object.fromEntries(parameters));
      return;
    }
    for (const key of parameters.keys()) throw new Error(`unknown key '${key}' in the link`);
    if (!linkedMode) return;
    showGame(linkedMode, game, options);
  }

  function addAction(target, type, action) {
    target.addEventListener(type, (event) => runAction(() => action(event)));
  }

  runtime = await createViewer(await compileModule(), stage, { ownsPage: true, onOutput: handleOutput });
  // Awaiting lets the queued output arrive.
  await runtime.runCommand("publish_catalog");
  showMenu();

  addAction(getElement("menu"), "click", showMenu);
  for (const id of ["play", "race", "watch"]) {
    addAction(getElement(id), "click", () => showGame(id, currentGame, gameOptions));
  }
  addAction(getElement("train"), "click", openForm);
  addAction(fields.algo, "change", () => requestDefaults({ algo: fields.algo.value }));
  addAction(form, "submit", (event) => {
    event.preventDefault();
    submitForm();
  });
  addAction(getElement("cancel"), "click", () => getElement("dialog").close());
  addAction(getElement("stop"), "click", () => runtime.runCommand("stop_training"));
  addAction(getElement("show-run"), "click", () => {
    runtime.runCommand("show_training");
    genome = run.genome;
    mode = "train";
  });
  addAction(getElement("download"), "click", downloadGenome);
  addAction(getElement("watch-genome"), "click", () => showGenome("watch_replay", genome));
  addAction(getElement("race-genome"), "click", () => showGenome("race_agent", genome));
  addAction(getElement("open"), "click", () => getElement("file").click());
  addAction(getElement("file"), "change", ({ target }) => {
    const [file] = target.files;
    return openFile(file).finally(() => (target.value = ""));
  });
  addAction(getElement("error"), "click", () => {});
  window.addEventListener("dragover", (event) => event.preventDefault());
  addAction(window, "drop", (event) => {
    event.preventDefault();
    return openFile(event.dataTransfer.files[0]);
  });
  addAction(window, "hashchange", followLink);
  await runAction(followLink);
}

startArcade().catch((error) => {
  document.getElementById("error").textContent = error.message;
});
