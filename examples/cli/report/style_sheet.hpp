#pragma once

#include <string_view>

namespace cfcomm::cli::report {

inline constexpr std::string_view style_sheet = R"(
:root { color-scheme: light dark; --page: #fff; --card: #f5f7f9; --line: #d8dee4; --text: #1f2328;
  --muted: #59636e; --better: #116b4e; --worse: #c62f2f }
@media (prefers-color-scheme: dark) {
  :root { --page: #0d1117; --card: #161c24; --line: #30363d; --text: #e6edf3;
    --muted: #9ba5b0; --better: #4ccb9f; --worse: #ff7b72 } }
* { box-sizing: border-box }
body { max-width: 62rem; margin: 0 auto; padding: 2rem 1rem; background: var(--page); color: var(--text);
  font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: .2rem 0 1.25rem; font-size: clamp(1.5rem, 4vw, 1.8rem); line-height: 1.2 }
h2 { margin: 3rem 0 .5rem; font-size: 1.35rem; line-height: 1.3 }
h3 { margin: 0 0 .35rem; font-size: 1rem }
p { max-width: 46rem; margin: .5rem 0 }
ul, ol { margin: 0; padding: 0; list-style: none }
svg { display: block; width: 100%; max-width: 29rem; color: var(--muted) }
small, figcaption, footer, .muted { color: var(--muted); font-size: .875rem }
figure { margin: 0 }
figcaption { margin-top: .5rem }
footer { margin-top: 3rem; padding-top: .5rem; border-top: 1px solid var(--line) }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr));
  gap: 1.75rem 2.5rem; margin-top: 1.25rem }
.summary { margin-top: 1rem; padding: 1.1rem 1.25rem; border-radius: .6rem; background: var(--card) }
.summary h2 { margin: 0 0 .4rem; font-size: 1.25rem }
.summary p { max-width: none }
.summary .pair { margin-top: .9rem }
.summary li { padding: .4rem 0; border-top: 1px solid var(--line) }
.summary b, code { white-space: nowrap }
.summary small { display: block; font-variant-numeric: tabular-nums }
.better { color: var(--better) }
.worse { color: var(--worse) }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(7.5rem, 1fr)); gap: .5rem 1rem;
  margin-top: .75rem; color: var(--muted); font-size: .875rem }
.tiles b { display: block; color: var(--text); font-size: 1.35rem; line-height: 1.2 }
.map { margin: 1.25rem 0; text-align: center }
.map svg { margin: 0 auto }
.communities { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(17rem, 100%), 1fr));
  gap: .75rem; font-size: .875rem }
.communities > li { padding: .75rem .9rem; border-radius: .6rem; background: var(--card) }
.communities ul li { display: flex; justify-content: space-between; gap: .75rem; padding: .1rem 0 }
.communities ul small { flex: none }
.communities h3 small { font-weight: 400 }
.badge { display: inline-block; width: 1.5rem; margin-right: .4rem; border-radius: 50%; color: #fff;
  text-align: center }
.communities h4 { margin: .6rem 0 .1rem; color: var(--muted); font-size: inherit; font-weight: 400 }
.communities small.better { color: var(--better) }
.bars b { float: right; font-variant-numeric: tabular-nums }
.bar { height: .45rem; margin: .15rem 0; border-radius: .15rem }
.key { margin-right: .6rem; padding-left: .35rem; border-left: .8rem solid; color: var(--text) }
.advice { max-width: 46rem; padding-left: 1.25rem; list-style: disc }
.advice li { margin: .5rem 0 }
.advice code { display: inline-block; white-space: normal }
details { margin-top: 1.25rem }
summary { color: var(--muted); cursor: pointer }
.scrollable { overflow-x: auto }
table { margin-top: .5rem; border-collapse: collapse; font-size: .875rem; font-variant-numeric: tabular-nums;
  white-space: nowrap }
th, td { padding: .25rem 0 .25rem 1.25rem; border-bottom: 1px solid var(--line); text-align: right }
th:first-child, td:first-child { padding-left: 0; text-align: left }
@media print { .summary, figure, .communities > li { break-inside: avoid } * { print-color-adjust: exact } }
)";

}  // namespace cfcomm::cli::report
