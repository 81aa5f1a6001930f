"use strict";(self.rspackChunklessonrun=self.rspackChunklessonrun||[]).push([[0],{25(r,e,a){var t=a(26),l=a.n(t),n=a(27),o=(a.n(n))()(l());o.push([r.id,`/* Colours come from JupyterLab's theme. Each state also has a symbol or a word. */
.lr-card, .lr-badge, .lr-banner {
  --lr-text: var(--jp-ui-font-color1, #222);
  --lr-paper: var(--jp-layout-color1, #fff);
  --lr-line: var(--jp-border-color1, #bbb);
  --lr-brand: var(--jp-brand-color1, #1976d2);
  --lr-tone: var(--lr-line);
  font: 14px/1.5 var(--jp-content-font-family, system-ui, sans-serif);
  color: var(--lr-text);
}
.lr-card .lr-success { --lr-tone: #2e9e4f; }
.lr-card .lr-warning { --lr-tone: #d98a00; }
.lr-card .lr-error, .lr-badge.lr-failed, .lr-banner { --lr-tone: #e0443e; }

/* The static form is for where this one cannot run. */
.jp-OutputArea:has(.lr-form) .jp-OutputArea-child:has(.lr-static) { display: none; }

.lr-card {
  display: flex; flex-direction: column; gap: 12px; box-sizing: border-box; container-type: inline-size;
  overflow-wrap: break-word;
  max-width: 820px; margin: 6px 0; padding: 14px 18px;
  border: 1px solid var(--lr-line); border-left: 4px solid var(--lr-brand); border-radius: 6px;
  background: var(--lr-paper);
}
.lr-card > div:empty, .lr-prose:empty, .lr-card.lr-card [hidden] { display: none; }
/* A live region has to be in the page before it has something to say. */
.lr-card > div:is([role], [aria-live]):empty { display: block; position: absolute; padding: 0; border: 0; }
.lr-card header { display: flex; justify-content: space-between; gap: 12px; }
.lr-card header > span { text-align: right; }
.lr-card p { margin: 0; }
.lr-card pre { margin: 4px 0; white-space: pre-wrap; overflow-wrap: anywhere; }
.lr-card :is(img, select) { max-width: 100%; }
.lr-prose :is(table, math[display="block"]) { display: block; max-width: 100%; overflow-x: auto; }
.lr-prose p + p { margin-top: 8px; }
.lr-rich pre, .lr-prompt pre { padding: 4px 8px; border-radius: 4px; background: color-mix(in srgb, var(--lr-text) 6%, transparent); }
/* Roots and brackets stretch only in a font that is made for maths. */
.lr-card math { font-family: "STIX Two Math", "Cambria Math", "Latin Modern Math", "DejaVu Math TeX Gyre", "DejaVu Serif", "Noto Sans Math", math; font-size: 1.08em; font-weight: normal; white-space: normal; }
.lr-card menclose[notation*="diagonalstrike"] { background: linear-gradient(to top left, transparent 47%, currentcolor 47% 53%, transparent 53%); }
.lr-card math[display="block"] { display: block math; margin: 6px 0; padding: 2px 0; overflow-y: hidden; }
/* Chromium's MathML has neither alignment nor boxes of its own. */
.lr-card mtd[columnalign="right"] { padding-right: 0; text-align: -webkit-right; }
.lr-card mtd[columnalign="left"] { text-align: -webkit-left; }
.lr-card mtd[columnalign="right"] + mtd[columnalign="left"] { padding-left: 0; }
.lr-card menclose[notation="box"] { padding: 0.2em; border: 1px solid; }
.lr-wide { min-width: 0; }
.lr-card td .lr-options { flex-flow: row wrap; }
.lr-card .lr-line:is([data-kind="expression"], [data-kind="text"]) > input { width: 22em; }
.lr-typeset { min-height: 2.4em; margin-top: 6px; overflow-x: auto; }
.lr-typeset math { math-style: normal; padding: 2px; }
.lr-outdated { opacity: 0.5; }
.lr-prompt { font-size: 15px; }
.lr-card :is(code, pre), [data-kind="code"] .lr-remark, [data-kind="code"] .lr-error b { font-family: var(--jp-code-font-family, monospace); font-size: 13px; }
.lr-muted { color: color-mix(in srgb, var(--lr-text) 76%, var(--lr-paper)); }
.lr-small { font-size: 12px; }
.lr-label, .lr-card legend, .lr-stale { font-weight: 600; color: var(--lr-text); }
.lr-line { display: flex; flex-wrap: wrap; align-items: center; gap: 10px; }
.lr-saved { margin-left: auto; }
.lr-parts, .lr-rows, .lr-hints, .lr-feedback { display: flex; flex-direction: column; gap: 12px; }
.lr-part { display: flex; flex-direction: column; gap: 4px; }
.lr-part[data-kind="number"] { display: grid; grid-template-columns: minmax(0, 20em) auto; align-items: center; gap: 12px; }
.lr-part > select { align-self: start; }
.lr-rows { margin-bottom: 10px; }
.lr-card fieldset { min-width: 0; margin: 0; padding: 8px 14px 12px; border: 1px solid var(--lr-line); border-radius: 6px; }
.lr-card fieldset > button { margin-top: 8px; }

.lr-card :is(input[type="text"], textarea, select, button) {
  box-sizing: border-box; padding: 5px 10px; border: 1px solid var(--lr-line); border-radius: 4px;
  background: var(--lr-paper); color: var(--lr-text); font: inherit;
}
.lr-card input[type="text"] { width: 10em; max-width: 100%; }
.lr-card ::placeholder { color: color-mix(in srgb, var(--lr-text) 70%, var(--lr-paper)); }
.lr-card textarea { display: block; width: 100%; resize: vertical; field-sizing: content; }
.lr-card input { accent-color: var(--lr-brand); }
[data-jp-theme-light="false"] .lr-card { color-scheme: dark; }
.lr-card button { padding: 5px 14px; cursor: pointer; }
.lr-card button.lr-primary { border-color: transparent; background: #1565c0; color: #fff; font-weight: 600; }
.lr-card button[aria-disabled="true"] { opacity: 0.5; cursor: default; }
.lr-card :is(a, button.lr-link) { color: var(--jp-content-link-color, #1565c0); text-decoration: underline; }
.lr-card button.lr-link { padding: 0; border: 0; background: none; text-align: left; }
.lr-card :focus-visible { outline: 2px solid var(--lr-brand); outline-offset: 2px; }

.lr-options { display: flex; flex-direction: column; gap: 2px; }
.lr-option { display: flex; align-items: center; gap: 10px; padding: 4px 8px; border-radius: 4px; cursor: pointer; }
.lr-option:hover { background: color-mix(in srgb, var(--lr-text) 5%, transparent); }
.lr-option:has(:checked) { background: color-mix(in srgb, var(--lr-brand) 14%, transparent); }
.lr-grow { display: flex; flex: 1; flex-direction: column; }
.lr-cost { font-variant-numeric: tabular-nums; }
.lr-total { display: flex; align-items: center; gap: 12px; margin-top: 8px; font-weight: 600; }
.lr-meter { flex: 1; height: 10px; overflow: hidden; border-radius: 5px; background: color-mix(in srgb, var(--lr-text) 15%, transparent); }
.lr-meter > div { height: 100%; background: var(--lr-brand); transition: width 0.2s; }
.lr-error > .lr-meter > div { background: var(--lr-tone); }

.lr-card table { width: 100%; border-collapse: collapse; }
.lr-card :is(th, td) { padding: 5px 8px; border-bottom: 1px solid color-mix(in srgb, var(--lr-line) 50%, transparent); text-align: left; }
.lr-card tbody th { font-weight: normal; }
.lr-card [data-band] { --lr-tone: var(--lr-line); }
.lr-card [data-band="green"] { --lr-tone: #2e9e4f; }
.lr-card [data-band="amber"] { --lr-tone: #e8a317; }
.lr-card [data-band="red"] { --lr-tone: #e0443e; }
.lr-band { display: inline-block; width: 4em; border-radius: 10px; text-align: center; }
.lr-band:not(:empty), .lr-card .lr-matrix td.lr-filled { background: color-mix(in srgb, var(--lr-tone) 45%, var(--lr-paper)); }
.lr-card .lr-matrix { margin-top: 12px; table-layout: fixed; }
.lr-card .lr-matrix td { border: 2px solid var(--lr-paper); background: color-mix(in srgb, var(--lr-tone) 10%, var(--lr-paper)); }

.lr-log { display: flex; flex-direction: column; gap: 8px; max-height: 26em; overflow-y: auto; }
.lr-log > div { max-width: 80%; padding: 6px 12px; border-radius: 10px; white-space: pre-wrap; overflow-wrap: anywhere; }
.lr-theirs { align-self: start; background: color-mix(in srgb, var(--lr-text) 9%, transparent); }
.lr-mine { align-self: end; background: color-mix(in srgb, var(--lr-brand) 20%, transparent); }

.lr-notice, .lr-chip, .lr-badge.lr-failed { background: color-mix(in srgb, var(--lr-tone) 18%, var(--lr-paper)); }
.lr-notice { display: flex; gap: 8px; padding: 6px 10px; border-radius: 4px; }
.lr-notice > div { flex: 1; min-width: 0; }
.lr-lock .lr-line + .lr-line { margin-top: 6px; }
.lr-lock button { padding: 1px 10px; }
.lr-notice > b { white-space: nowrap; }
.lr-rehearsal { overflow-wrap: anywhere; }
.lr-rehearsal ul { margin: 4px 0; padding-left: 18px; }
.lr-chip { display: inline-flex; gap: 6px; padding: 1px 10px; border: 1px solid var(--lr-tone); border-radius: 12px; font-weight: 600; }
.lr-remarks { display: flex; flex-direction: column; gap: 6px; margin: 0; padding: 0; list-style: none; }
.lr-remarks li { display: flex; gap: 8px; padding-left: 8px; border-left: 3px solid var(--lr-tone); overflow-wrap: anywhere; }
.lr-remarks .lr-icon { flex: none; width: 1em; font-weight: 700; text-align: center; }
.lr-remark, [data-kind="code"] b { white-space: pre-wrap; }
[data-kind="code"] .lr-error .lr-remark, .lr-remarks q { display: block; }
.lr-remarks q { font-style: italic; }

.lr-standings { margin: 0; padding: 0; list-style: none; }
.lr-standings li {
  display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: 2px 10px; padding: 6px 0;
  border-bottom: 1px solid color-mix(in srgb, var(--lr-line) 50%, transparent);
}
.lr-standings li > div { grid-column: 1 / -1; gap: 2px 8px; overflow-wrap: anywhere; }
.lr-summary > .lr-total { margin: -6px 0; }

@container (max-width: 520px) {
  .lr-part[data-kind="number"] { display: flex; align-items: start; gap: 4px; }
  .lr-total { flex-wrap: wrap; }
  .lr-total > .lr-meter { min-width: 6em; }
  .lr-log > div { max-width: 92%; }
  .lr-card fieldset { padding: 6px 8px 10px; }
  .lr-stacks thead { display: none; }
  .lr-stacks, .lr-stacks :is(tbody, tr, th, td) { display: block; }
  .lr-stacks tr { padding: 6px 0; border-bottom: 1px solid var(--lr-line); }
  .lr-card .lr-stacks :is(th, td) { padding: 2px 0; border: 0; }
  .lr-stacks td::before { content: attr(data-column); display: block; font-size: 12px; }
  .lr-card .lr-matrix :is(th, td) { padding: 2px; font-size: 11px; overflow-wrap: anywhere; }
}

.lr-badge { padding: 1px 8px; border: 1px solid var(--lr-tone); border-radius: 10px; font-size: 12px; }
.lr-banner {
  position: absolute; z-index: 20; top: 40px; left: 50%; translate: -50%; padding: 8px 16px;
  border: 2px solid var(--lr-tone); border-radius: 6px; background: var(--lr-paper); box-shadow: 0 2px 10px #0005;
}
@media (prefers-reduced-motion: reduce) { .lr-meter > div { transition: none; } }
.lr-preview summary { cursor: pointer; }
.jp-RenderedHTMLCommon .lr-preview table { width: 100%; margin: 0.5em 0 0; table-layout: auto; }
.jp-RenderedHTMLCommon .lr-preview :is(td, th) { text-align: left; vertical-align: top; white-space: normal; }
.jp-RenderedHTMLCommon .lr-preview pre { margin: 0.25em 0 0; background: none; white-space: pre-wrap; }
.lr-preview .lr-unexpected { box-shadow: inset 3px 0 var(--jp-error-color1); }
.lr-clock { font-weight: 600; font-variant-numeric: tabular-nums; }
.lr-comment { white-space: pre-wrap; overflow-wrap: anywhere; }
`,""]),a.d(e,{},{A:o})},28(r,e,a){var t=a(26),l=a.n(t),n=a(27),o=(a.n(n))()(l());o.push([r.id,`/* Where the forms sit in JupyterLab. */
.lr-mod-plumbing > :is(.jp-Cell-inputWrapper, .jp-Cell-outputWrapper, .jp-Placeholder),
.jp-Cell.lr-mod-folded > .jp-Cell-inputWrapper,
.lr-slot:empty { display: none; }

/* In line with the cells' code. JupyterLab drops their prompts at the same width. */
.lr-slot { margin-left: calc(var(--jp-cell-prompt-width) + var(--jp-cell-collapser-width) + 8px); }
@media (max-width: 760px) { .lr-slot { margin-left: 0; } }

.lr-card.lr-bare, .lr-card.lr-strip { gap: 6px; padding: 0; border: 0; background: none; }
.lr-card.lr-strip { flex-flow: row wrap; align-items: center; gap: 12px; }
.lr-card.lr-strip button:not(.lr-link) { padding: 1px 10px; }
.lr-card .lr-update ul { margin: 4px 0; padding-left: 18px; }
.lr-card .lr-update button { margin-top: 6px; }

.lr-side { min-width: 280px; overflow-y: auto; background: var(--jp-layout-color1); }
.lr-side > .lr-card { margin: 0; padding: 12px; border: 0; }
.lr-toolbar-button .jp-ToolbarButtonComponent-label { margin-left: 4px; }
`,""]),a.d(e,{},{A:o})},27(r){r.exports=function(r){var e=[];return e.toString=function(){return this.map(function(e){var a="",t=void 0!==e[5];return e[4]&&(a+="@supports (".concat(e[4],") {")),e[2]&&(a+="@media ".concat(e[2]," {")),t&&(a+="@layer".concat(e[5].length>0?" ".concat(e[5]):""," {")),a+=r(e),t&&(a+="}"),e[2]&&(a+="}"),e[4]&&(a+="}"),a}).join("")},e.i=function(r,a,t,l,n){"string"==typeof r&&(r=[[null,r,void 0]]);var o={};if(t)for(var i=0;i<this.length;i++){var d=this[i][0];null!=d&&(o[d]=!0)}for(var p=0;p<r.length;p++){var s=[].concat(r[p]);t&&o[s[0]]||(void 0!==n&&(void 0===s[5]||(s[1]="@layer".concat(s[5].length>0?" ".concat(s[5]):""," {").concat(s[1],"}")),s[5]=n),a&&(s[2]&&(s[1]="@media ".concat(s[2]," {").concat(s[1],"}")),s[2]=a),l&&(s[4]?(s[1]="@supports (".concat(s[4],") {").concat(s[1],"}"),s[4]=l):s[4]="".concat(l)),e.push(s))}},e}},26(r){r.exports=function(r){return r[1]}},19(r){var e=[];function a(r){for(var a=-1,t=0;t<e.length;t++)if(e[t].identifier===r){a=t;break}return a}function t(r,t){for(var l={},n=[],o=0;o<r.length;o++){var i=r[o],d=t.base?i[0]+t.base:i[0],p=l[d]||0,s="".concat(d," ").concat(p);l[d]=p+1;var c=a(s),m={css:i[1],media:i[2],sourceMap:i[3],supports:i[4],layer:i[5]};if(-1!==c)e[c].references++,e[c].updater(m);else{var x=function(r,e){var a=e.domAPI(e);return a.update(r),function(e){e?(e.css!==r.css||e.media!==r.media||e.sourceMap!==r.sourceMap||e.supports!==r.supports||e.layer!==r.layer)&&a.update(r=e):a.remove()}}(m,t);t.byIndex=o,e.splice(o,0,{identifier:s,updater:x,references:1})}n.push(s)}return n}r.exports=function(r,l){var n=t(r=r||[],l=l||{});return function(r){r=r||[];for(var o=0;o<n.length;o++){var i=a(n[o]);e[i].references--}for(var d=t(r,l),p=0;p<n.length;p++){var s=a(n[p]);0===e[s].references&&(e[s].updater(),e.splice(s,1))}n=d}}},21(r){var e={};r.exports=function(r,a){var t=function(r){if(void 0===e[r]){var a=document.querySelector(r);if(window.HTMLIFrameElement&&a instanceof window.HTMLIFrameElement)try{a=a.contentDocument.head}catch(r){a=null}e[r]=a}return e[r]}(r);if(!t)throw Error("Couldn't find a style target. This probably means that the value for the 'insert' parameter is invalid.");t.appendChild(a)}},23(r){r.exports=function(r){var e=document.createElement("style");return r.setAttributes(e,r.attributes),r.insert(e,r.options),e}},22(r,e,a){r.exports=function(r){var e=a.nc;e&&r.setAttribute("nonce",e)}},20(r){r.exports=function(r){if("u"<typeof document)return{update:function(){},remove:function(){}};var e=r.insertStyleElement(r);return{update:function(a){var t,l,n;t="",a.supports&&(t+="@supports (".concat(a.supports,") {")),a.media&&(t+="@media ".concat(a.media," {")),(l=void 0!==a.layer)&&(t+="@layer".concat(a.layer.length>0?" ".concat(a.layer):""," {")),t+=a.css,l&&(t+="}"),a.media&&(t+="}"),a.supports&&(t+="}"),(n=a.sourceMap)&&"u">typeof btoa&&(t+="\n/*# sourceMappingURL=data:application/json;base64,".concat(btoa(unescape(encodeURIComponent(JSON.stringify(n))))," */")),r.styleTagTransform(t,e,r.options)},remove:function(){var r;null===(r=e).parentNode||r.parentNode.removeChild(r)}}}},24(r){r.exports=function(r,e){if(e.styleSheet)e.styleSheet.cssText=r;else{for(;e.firstChild;)e.removeChild(e.firstChild);e.appendChild(document.createTextNode(r))}}},18(r,e,a){var t=a(19),l=a.n(t),n=a(20),o=a.n(n),i=a(21),d=a.n(i),p=a(22),s=a.n(p),c=a(23),m=a.n(c),x=a(24),u=a.n(x),g=a(25),f={};f.styleTagTransform=u(),f.setAttributes=s(),f.insert=d().bind(null,"head"),f.domAPI=o(),f.insertStyleElement=m(),l()(g.A,f),g.A&&g.A.locals&&g.A.locals;var b=a(28),h={};h.styleTagTransform=u(),h.setAttributes=s(),h.insert=d().bind(null,"head"),h.domAPI=o(),h.insertStyleElement=m(),l()(b.A,h),b.A&&b.A.locals&&b.A.locals}}]);