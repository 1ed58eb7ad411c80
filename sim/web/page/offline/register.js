// Installs the service worker, and moves to a new release when the host has one.
import { button } from "../dom.js";
import { toast } from "../toast.js";

export async function keepOffline() {
    // There is none in some private windows, nor over plain HTTP except on loopback.
    const workers = navigator.serviceWorker;
    const registration = await workers?.register("service-worker.js").catch(() => undefined);
    if (!registration) return;

    // The first worker takes over a page of its own release. Any later one has dropped this page's files.
    let controller = workers.controller;
    workers.addEventListener("controllerchange", () => {
        if (controller) location.reload();
        controller = workers.controller;
    });

    const update = () => registration.waiting?.postMessage("take over");
    const watch = () =>
        registration.installing?.addEventListener("statechange", () => {
            if (registration.waiting && registration.active)
                toast("A new release is ready. Your work is kept.", button("Reload", update));
        });
    registration.addEventListener("updatefound", watch);
    watch();
    update();
}
