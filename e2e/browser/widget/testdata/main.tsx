import { createRoot, hydrateRoot } from "react-dom/client";
import { App } from "./App.tsx";

const root = document.getElementById("root")!;
const { props, html } = (window as any).settings;
if (html) {
  root.setHTMLUnsafe((window as any).trustedTypes.createPolicy("page", { createHTML: String }).createHTML(html));
  hydrateRoot(root, <App {...props} />);
} else {
  createRoot(root).render(<App {...props} />);
}
