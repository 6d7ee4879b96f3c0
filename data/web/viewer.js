// Hosts one instance of the module in an element: its frames, input, sound, storage and workers.
"use strict";

// evc_input_kind and the key codes of viewer/ui/input.h.
const INPUT = {
  keyPressed: 0, keyRepeated: 1, keyReleased: 2,
  pointerPressed: 3, pointerMoved: 4, pointerReleased: 5,
  focusLost: 6, windowChanged: 7,
};
const KEY_CODES = new Map(Object.entries({
  Enter: 13, Escape: 27, ArrowLeft: 256, ArrowRight: 257, ArrowUp: 258, ArrowDown: 259,
  Home: 260, End: 261, PageUp: 262, PageDown: 263,
}));

function decodeBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

async function compileModule() {
  try {
    const compressed = new Blob([decodeBase64(document.getElementById("module").textContent)]);
    const stream = compressed.stream().pipeThrough(new DecompressionStream("gzip"));
    return await WebAssembly.compile(await new Response(stream).arrayBuffer());
  } catch (error) {
    throw new Error("This file is damaged, or the browser is older than Chrome 93, Firefox 113 " +
                    `and Safari 16.4: ${error.message}`);
  }
}

function createSoundPlayer(runtime) {
  const buffers = new Map();
  let audio;
  return {
    // Browsers start audio only from an input event's handler.
    unlock() {
      audio ??= new AudioContext();
      if (audio.state !== "running") audio.resume().catch(() => {});
    },
    play(events) {
      if (!audio) return;
      if (!buffers.has(events)) {
        const sampleRate = runtime.callExport("get_sample_rate");
        const start = runtime.callExport("synthesise_sound", events) >>> 2;
        const buffer = new AudioBuffer({ length: sampleRate, sampleRate });
        buffer.copyToChannel(runtime.getViews().floats.slice(start, start + sampleRate), 0);
        buffers.set(events, buffer);
      }
      if (audio.state !== "running") return;
      const source = new AudioBufferSourceNode(audio, { buffer: buffers.get(events) });
      source.connect(audio.destination);
      source.start();
    },
  };
}

// Storage may be disabled or full. Scores then last until the page is closed.
function createScoreStorage() {
  const sessionScores = new Map();
  return {
    read(key) {
      try {
        return parseFloat(localStorage.getItem(key) ?? sessionScores.get(key));
      } catch {
        return sessionScores.get(key) ?? NaN;
      }
    },
    write(key, score) {
      sessionScores.set(key, score);
      try {
        localStorage.setItem(key, score);
      } catch {
        // The score is in sessionScores.
      }
    },
  };
}

// A frame that is not allowed to fill the screen stays as it is.
function toggleFullScreen(element) {
  const request = document.fullscreenElement ? document.exitFullscreen() : element.requestFullscreen?.();
  request?.catch(() => {});
}

function listenForInput(stage, keyTarget, sendInput, unlockSound) {
  function handleKey(event, kind) {
    const isCharacter = /^[ -~]$/.test(event.key);
    const key = isCharacter ? event.key.toLowerCase().charCodeAt(0) : KEY_CODES.get(event.key);
    const isForBrowser = event.ctrlKey || event.metaKey || event.altKey ||
      event.target.closest?.("input, select, button, summary, dialog");
    if (!key || (isForBrowser && kind !== INPUT.keyReleased)) return;
    if (!isForBrowser) event.preventDefault();
    unlockSound();
    if (key === "f".charCodeAt(0)) {
      if (kind === INPUT.keyPressed) toggleFullScreen(keyTarget === stage ? stage : document.documentElement);
      return;
    }
    sendInput(kind, key);
  }

  function handlePointer(event, kind) {
    const box = stage.querySelector("canvas")?.getBoundingClientRect();
    if (!box) return;
    sendInput(kind, 0, event.pointerId, (event.clientX - box.left) / box.width,
              (event.clientY - box.top) / box.height);
  }

  keyTarget.addEventListener("keydown", (event) =>
    handleKey(event, event.repeat ? INPUT.keyRepeated : INPUT.keyPressed));
  keyTarget.addEventListener("keyup", (event) => handleKey(event, INPUT.keyReleased));
  stage.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    stage.focus({ preventScroll: true });
    stage.setPointerCapture(event.pointerId);
    unlockSound();
    handlePointer(event, INPUT.pointerPressed);
  });
  stage.addEventListener("pointermove", (event) => handlePointer(event, INPUT.pointerMoved));
  stage.addEventListener("pointerup", (event) => {
    if (event.button !== 0) return;
    unlockSound();
    handlePointer(event, INPUT.pointerReleased);
  });
  stage.addEventListener("pointercancel", (event) => handlePointer(event, INPUT.pointerReleased));
  // A long touch is a held button, not a request for the context menu.
  stage.addEventListener("contextmenu", (event) => {
    if (event.pointerType === "touch") event.preventDefault();
  });
  for (const target of new Set([stage, keyTarget])) {
    target.addEventListener("blur", () => sendInput(INPUT.focusLost));
  }
}

// `onOutput(name, text)` receives the module's outputs, and "error". A viewer that `ownsPage` sets
// the document's title, and takes keys without having the focus. Returns the runtime.
async function createViewer(module, stage, { ownsPage, onOutput }) {
  const scores = createScoreStorage();
  let size = { width: 0, height: 0 };
  let isVisible = false;
  let canvases, sounds, runtime;

  function tryCommand(...command) {
    try {
      runtime.runCommand(...command);
    } catch (error) {
      onOutput("error", error.message);
    }
  }

  const jobs = createJobRunner(module, (kind, message) => {
    if (message.type === "result") tryCommand("accept_result", kind, message.bytes);
    if (message.type === "output") onOutput(message.name, message.text);
    if (message.type === "end") tryCommand("finish_job", kind, message.error);
  });

  function presentCanvas(canvas, title) {
    if (stage.firstChild !== canvas) stage.replaceChildren(canvas);
    const scale = Math.min(size.width / canvas.width, size.height / canvas.height);
    // A canvas that fits to within rounding is not resampled.
    const exactScale = Math.abs(scale * devicePixelRatio - 1) < 0.01 ? 1 / devicePixelRatio : scale;
    canvas.style.width = `${canvas.width * exactScale}px`;
    if (stage.getAttribute("aria-label") === title) return;
    stage.setAttribute("aria-label", title);
    if (ownsPage) document.title = title;
  }

  runtime = await createRuntime(module, (instance) => {
    const { readBytes, readString } = instance;
    canvases = createCanvasHost(instance);
    sounds = createSoundPlayer(instance);
    return {
      ...canvases.imports,
      present: (canvas, title) => presentCanvas(canvases.getCanvas(canvas), readString(title)),
      // A handler may call the module, which is not reentrant.
      publish(name, text) {
        const output = [readString(name), readString(text)];
        queueMicrotask(() => onOutput(...output));
      },
      play_sounds: (events) => queueMicrotask(() => sounds.play(events)),
      read_score: (key) => scores.read(readString(key)),
      write_score: (key, score) => scores.write(readString(key), score),
      start_job: (kind, address, length) => jobs.startJob(kind, readBytes(address, length)),
      cancel_job: jobs.cancelJob,
    };
  });

  function sendInput(kind, key = 0, pointerId = 0, x = 0, y = 0) {
    tryCommand("handle_input", kind, key, pointerId, x, y);
  }

  function runFrame(milliseconds) {
    requestAnimationFrame(runFrame);
    if (!isVisible) return;
    tryCommand("run_frame", milliseconds / 1000, size.width * devicePixelRatio,
               size.height * devicePixelRatio);
  }

  listenForInput(stage, ownsPage ? window : stage, sendInput, sounds.unlock);
  new ResizeObserver(([entry]) => {
    size = entry.contentRect;
    sendInput(INPUT.windowChanged);
  }).observe(stage);
  new IntersectionObserver((entries) => {
    isVisible = entries.at(-1).isIntersecting;
  }).observe(stage);
  requestAnimationFrame(runFrame);
  return runtime;
}
