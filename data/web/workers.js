// Runs the jobs of viewer/platform/web/jobs.h.
"use strict";

// The entry point of a worker. Its source text is copied there, with that of createRuntime.
function runWorker() {
  let runtime;
  onmessage = async ({ data: { module, kind, bytes } }) => {
    try {
      runtime ??= await createRuntime(module, ({ readBytes, readString }) => ({
        post_result(address, size) {
          const result = readBytes(address, size);
          postMessage({ type: "result", bytes: result }, [result.buffer]);
        },
        publish(name, text) {
          postMessage({ type: "output", name: readString(name), text: readString(text) });
        },
      }));
      runtime.runCommand("run_job", kind, bytes);
      postMessage({ type: "end", error: null });
    } catch (error) {
      postMessage({ type: "end", error: error.message });
    }
  };
}

// Keeps one worker for each kind of job. `onMessage(kind, message)` receives their messages.
function createJobRunner(module, onMessage) {
  const source = `"use strict";\n${createRuntime}\n(${runWorker})();`;
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const workers = new Map();
  const busyKinds = new Set();

  function discardWorker(kind) {
    workers.get(kind).terminate();
    workers.delete(kind);
  }

  function createWorker(kind) {
    const worker = new Worker(url);
    function handleMessage(message) {
      if (workers.get(kind) !== worker) return;
      if (message.type === "end") busyKinds.delete(kind);
      if (message.error) discardWorker(kind);
      onMessage(kind, message);
    }
    worker.onmessage = (event) => handleMessage(event.data);
    worker.onerror = (event) =>
      handleMessage({ type: "end", error: event.message || "the worker failed to start" });
    return worker;
  }

  // A job does not yield, so only terminating its worker can cancel it.
  function cancelJob(kind) {
    if (busyKinds.delete(kind)) discardWorker(kind);
  }

  function startJob(kind, bytes) {
    cancelJob(kind);
    if (!workers.has(kind)) workers.set(kind, createWorker(kind));
    busyKinds.add(kind);
    workers.get(kind).postMessage({ module, kind, bytes }, [bytes.buffer]);
  }

  return { startJob, cancelJob };
}
