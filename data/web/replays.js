// Starts every replay in a page: one that fills it, or those of a report.
"use strict";

async function startReplay(modulePromise, stage) {
  function showError(message) {
    stage.replaceWith(Object.assign(document.createElement("p"), { role: "alert", textContent: message }));
  }
  try {
    const runtime = await createViewer(await modulePromise, stage, {
      ownsPage: stage.parentElement === document.body,
      onOutput: (name, text) => name === "error" && showError(text),
    });
    runtime.runCommand("watch_replay", "{}", null, decodeBase64(stage.dataset.replay));
  } catch (error) {
    showError(error.message);
  }
}

{
  const modulePromise = compileModule();
  for (const stage of document.querySelectorAll("[data-replay]")) startReplay(modulePromise, stage);
}
