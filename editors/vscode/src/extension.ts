import * as vscode from "vscode";
import { LanguageClient, State } from "vscode-languageclient/node";

const LANGUAGES = ["catala_en", "catala_fr", "catala_pl", "racket"];
const FILES = [
  "**/*.{catala_en,catala_fr,catala_pl,rkt,jay,natodefa}",
  "**/*.catala_{en,fr,pl}.md",
  "**/{casuist,clerk}.toml",
];
/** The settings that become flags, so that changing one takes a restart. */
const FLAGS = ["path", "solver", "allowCommands", "includeDirs"];

let client: LanguageClient | undefined;
let restarts = Promise.resolve();

export function activate(context: vscode.ExtensionContext): Promise<void> {
  const output = vscode.window.createOutputChannel("Casuist", { log: true });
  const restart = () => (restarts = restarts.then(deactivate).then(() => start(output)));
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("casuist.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (FLAGS.some((name) => change.affectsConfiguration(`casuist.${name}`))) {
        await restart();
      } else if (change.affectsConfiguration("casuist")) {
        await client?.sendNotification("workspace/didChangeConfiguration", { settings: null });
      }
    }),
  );
  return restart();
}

export async function deactivate(): Promise<void> {
  const old = client;
  client = undefined;
  if (old?.state === State.Running) {
    // The client ends a server that does not stop in time.
    await old.dispose().catch(() => undefined);
  }
}

async function start(outputChannel: vscode.LogOutputChannel): Promise<void> {
  const settings = vscode.workspace.getConfiguration("casuist");
  const command = settings.get<string>("path") || "casuist";
  const solver = settings.get<string>("solver");
  const args = [
    "lsp",
    ...(solver ? [`--solver=${solver}`] : []),
    ...(settings.get("allowCommands") && vscode.workspace.isTrusted ? ["--allow-commands"] : []),
    ...settings.get<string[]>("includeDirs", []).map((folder) => `-I=${folder}`),
  ];
  // Windows looks for a program in the current folder first, which must not be an untrusted one.
  const options = vscode.workspace.isTrusted ? {} : { cwd: __dirname };
  client = new LanguageClient(
    "casuist",
    "Casuist",
    { command, args, options },
    {
      outputChannel,
      documentSelector: [
        ...LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ scheme, language }))),
        ...FILES.map((pattern) => ({ scheme: "file", pattern })),
      ],
      middleware: { window: { showDocument: ({ uri }) => showPage(vscode.Uri.parse(uri)) } },
    },
  );
  try {
    await client.start();
  } catch {
    client = undefined;
    void vscode.window.showErrorMessage(
      `Casuist cannot run \`${command} lsp\`. Install it, or name it in the setting casuist.path.`,
    );
  }
}

/** Beside the law, since a browser could not open a file of a remote machine. */
async function showPage(uri: vscode.Uri): Promise<{ success: boolean }> {
  const html = new TextDecoder().decode(await vscode.workspace.fs.readFile(uri));
  const title = uri.path.slice(uri.path.lastIndexOf("/") + 1);
  const options = { enableScripts: true, enableFindWidget: true, localResourceRoots: [] };
  vscode.window.createWebviewPanel("casuist", title, vscode.ViewColumn.Beside, options).webview.html = html;
  return { success: true };
}
