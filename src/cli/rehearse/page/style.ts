import { Html } from './html';

export const STYLE = new Html(`
:root { color-scheme: light dark; --page: #f7f5f2; --card: #fff; --ink: #1f1b18; --soft: #655d56; --rule: #e6e1db;
  --green: #17753f; --amber: #a85a00; --red: #c4261d; --blue: #1f66c1; --violet: #8347c4; --grey: #aaa29a }
@media (prefers-color-scheme: dark) { :root { --page: #161412; --card: #211e1b; --ink: #f1ede8; --soft: #b0a79e; --rule: #38332e;
  --green: #55c487; --amber: #f0a63c; --red: #ff7a70; --blue: #6aa9f5; --violet: #bc92f0; --grey: #756d65 } }
.held { --tone: var(--green) } .strained { --tone: var(--amber) } .wrong { --tone: var(--red) } .inconclusive { --tone: var(--blue) }
* { box-sizing: border-box; margin: 0 }
body { background: var(--page); color: var(--ink); font: 16px/1.55 system-ui, sans-serif; border-top: 6px solid var(--tone); overflow-wrap: anywhere }
main { max-width: 1080px; margin: auto; padding: 36px 16px 56px; display: grid; gap: 16px; grid-template-columns: minmax(0, 1fr) }
header { margin-bottom: 12px } header p { max-width: 760px }
h1 { font-size: clamp(26px, 5vw, 42px); line-height: 1.15; letter-spacing: -.02em; margin: 10px 0 12px; color: var(--tone) }
h2 { font-size: 19px; margin-bottom: 8px } h3 { font-size: 16px } section p + h3 { margin-top: 14px }
.lead { font-size: 18px } .soft, figcaption p, dt, th, .legend { color: var(--soft); font-size: 14px }
section, figure, dl div { background: var(--card); border: 1px solid var(--rule); border-radius: 12px; padding: 18px 20px; break-inside: avoid }
.advice { border-left: 5px solid var(--tone) } section ul, section ol { padding-left: 22px } li + li, section p + p, section ol + p { margin-top: 5px }
dl { display: grid; gap: 16px; grid-template-columns: repeat(auto-fit, minmax(136px, 1fr)) }
dl div { padding: 14px 16px } dd { font-size: clamp(20px, 5vw, 26px); font-weight: 650; line-height: 1.3 }
.pair { display: grid; gap: 16px; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)) }
code { display: inline-block; font: .88em ui-monospace, monospace; background: var(--page); border: 1px solid var(--rule); border-radius: 5px; padding: 1px 5px }
svg { display: block; width: 100%; margin-top: 10px; overflow: visible } svg text { fill: var(--soft); font-size: 12px } svg line { stroke: var(--rule) }
@media (max-width: 440px) { svg text { font-size: 18px } }
svg path { fill: none; stroke-width: 2.2; stroke-linejoin: round; stroke-linecap: round }
.marked { fill: var(--tone); opacity: .1; shape-rendering: crispEdges } .second { fill: transparent } .second:hover { fill: var(--ink); opacity: .08 }
.legend, section .legend { display: flex; flex-wrap: wrap; gap: 2px 16px; list-style: none; padding: 6px 0 0 } .legend li { margin: 0 }
.legend i { display: inline-block; width: 10px; height: 10px; border-radius: 3px; margin-right: 6px }
.split { display: flex; gap: 2px; height: 22px; border-radius: 6px; overflow: hidden; margin-top: 6px } .split i { min-width: 3px } .legend + h3 { margin-top: 18px }
.scroll { overflow-x: auto } table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 15px }
th, td { padding: 7px 0 7px 16px; text-align: right; white-space: nowrap } th { font-weight: 500 } td { border-top: 1px solid var(--rule) }
tr > :first-child { text-align: left; padding-left: 0 }
.checks li { list-style: '✓  ' } .checks li::marker { color: var(--green); font-weight: 700 }
.checks .failed { list-style: '✗  '; color: var(--red) } .checks .failed::marker { color: inherit }
`);
