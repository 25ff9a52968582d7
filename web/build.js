// Bundles board/ into static/, which the service serves and the wheel carries.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

await build({
  absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
  entryPoints: [
    { in: "board/index.html", out: "index" },
    { in: "board/main.tsx", out: "board" },
    { in: "board/overlay.html", out: "overlay" },
    { in: "board/overlay.tsx", out: "overlay" },
    { in: "board/icon.svg", out: "icon" },
    { in: "node_modules/@fontsource-variable/inter/LICENSE", out: "inter-license" },
  ],
  outdir: "static",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  loader: { ".html": "copy", ".svg": "copy", "": "copy", ".woff2": "file" },
  assetNames: "[name]",
  logLevel: "warning",
});
