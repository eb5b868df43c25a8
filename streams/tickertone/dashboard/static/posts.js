// The posts behind one bucket. Their text is only ever put into the page as text.

const EXCERPT = 400;

// The text, with each word that scored marked, and the words that it does not spell out.
function marked(text, words) {
  const weights = new Map(words.map(([word, value]) => [word.toLowerCase(), value]));
  const longestFirst = [...weights.keys()].sort((a, b) => b.length - a.length);
  const literal = (word) => {
    const escaped = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replaceAll(" ", "\\s+");
    return /^[\p{L}\d]/u.test(word) ? `(?<![\\p{L}\\d@$])${escaped}(?![\\p{L}\\d])` : escaped;
  };
  const pattern = ["https?://\\S+", ...longestFirst.map(literal)].join("|");
  const parts = text.split(new RegExp(`(${pattern})`, "giu"));
  const spelling = (part) => part.toLowerCase().replace(/\s+/g, " ");
  const seen = new Set(parts.map(spelling));
  const shown = parts.map((part) => {
    const value = weights.get(spelling(part));
    return value ? html`<mark class=${side(value)} title=${weight(value)}>${part}</mark>` : part;
  });
  return [shown, [...weights].filter(([word]) => !seen.has(word))];
}

function PostText({ text, words, cut }) {
  const [whole, setWhole] = useState(false);
  const long = text.length > 1.25 * EXCERPT;
  const excerpt = `${text.slice(0, EXCERPT).replace(/\s\S{0,30}$/, "")} …`;
  const [shown, unseen] = marked(long && !whole ? excerpt : text, words);
  return html`
    <p dir="auto">${shown}</p>
    ${cut && whole && html`<p class="muted">The report ends here; the dashboard has the rest.</p>`}
    <div class="words">
      ${long && html`
        <button aria-expanded=${whole} onClick=${() => setWhole(!whole)}>
          ${whole ? "Show less" : "Read on"}
        </button>`}
      ${unseen.map(([word, value]) => html`<mark class=${side(value)}>${word}</mark>`)}
    </div>`;
}

function Post({ post }) {
  const facts = [
    post.source,
    post.forum,
    post.followers != null && `${brief(post.followers)} followers`,
  ];
  return html`
    <li>
      <header>
        <time>${post.date_only ? "no time" : clockTime(post.posted_at)}</time>
        ${post.channel === "news" && html`<span class="tag">news</span>`}
        <b dir="auto">${post.writer}</b>
        <span class="muted">${facts.filter(Boolean).join(" · ")}</span>
        <${Signed} value=${post.score} format=${weight} />
      </header>
      ${post.text == null
        ? html`<p class="muted"><i>This post was deleted. Its score still counts.</i></p>`
        : html`<${PostText} ...${post} />`}
    </li>`;
}

// The posts that pull the way the bucket moved come first.
function PostList({ data, row, scorer }) {
  if (!data.posts.length) return html`<${Empty}>These posts were pruned; their sums remain.<//>`;
  const some = data.posts.length < row.posts;
  const against = (post) => Number(Math.sign(post.score) !== Math.sign(row.z));
  const posts = data.posts.toSorted((a, b) => against(a) - against(b));
  return html`
    <h3>Words that scored${some && `, in the ${data.posts.length} strongest posts`}</h3>
    <div class="words">
      ${data.words?.map(([word, positive, times]) => html`
        <mark class=${positive ? "up" : "down"}>${word} <small>${times}</small></mark>`)}
      ${data.words?.length === 0 && html`<span class="muted">None.</span>`}
      ${!data.words && html`
        <span class="muted">The dashboard does not run ${scorer}, or not this version.
          Try <code>tickertone explain</code>.</span>`}
    </div>
    <div class="scroller" tabindex="0" role="group" aria-label="The posts">
      <ol class="posts">${posts.map((post) => html`<${Post} post=${post} />`)}</ol>
    </div>`;
}

// The posts are asked for as often as anything else, so that a deleted one soon leaves the page.
function Bucket({ query, row }) {
  const { data, error } = useView("posts", { ...query, bucket: row.bucket });
  const { posts, positive, negative } = row;
  const unreported = "A report holds only the posts of the largest spikes. The dashboard has all.";
  return html`
    <dl class="figures">
      <${Figure} label="z" meaning=${MEANINGS.z}><${Signed} value=${row.z} /><//>
      <${Figure} label="Volume z" meaning=${MEANINGS.volume}>
        <${VolumeZ} value=${row.volume_z} />
      <//>
      <${Figure} label="Posts">${count(posts)}<//>
      <${Figure} label="Authors" meaning=${MEANINGS.authors}>${count(data?.authors)}<//>
      <${Figure} label="Decayed" meaning="${MEANINGS.decayed}, at the bucket’s end">
        <${Signed} value=${data?.net} />
      <//>
    </dl>
    <${Balance} total=${posts} positive=${positive} negative=${negative} />
    <div class="sides">
      <span class="up">${count(positive)} positive</span>
      <span class="down">${count(negative)} negative</span>
    </div>
    ${data
      ? html`<${PostList} data=${data} row=${row} scorer=${query.scorer} />`
      : REPORT ? html`<${Empty}>${unreported}<//>` : html`<${Waiting} error=${error} />`}`;
}

function NoBucket({ view: { chosen, step, since, until, cut, outages, loaded }, query }) {
  if (!loaded) return html`<${Waiting} />`;
  if (cut && (chosen ?? since) < cut) return html`<${Empty}>These buckets are left out.<//>`;
  if (chosen < since || chosen >= until) {
    return html`<${Empty}>This bucket is outside the range that is shown.<//>`;
  }
  const period = chosen == null ? [since, until] : [chosen, chosen + step];
  return html`
    <${Empty} title="No ${query.channel ?? ""} posts about ${query.ticker}">
      None for ${periodName(...period)}.${" "}
      ${outages.filter(overlaps(...period)).slice(0, 1).map(OutageNote)}
      ${chosen == null ? "Try a longer range." : "Use ‹ and › for the nearest that has some."}
    <//>`;
}

function Posts({ query, view }) {
  const { buckets, chosen, step } = view;
  const row = buckets.find((row) => row.bucket === chosen);
  const aside = chosen != null && html`
    <time aria-live="polite">${bucketName(chosen, step)} UTC</time>
    <div class="choice">
      <${Step} label="Previous bucket" changes=${neighbour(view, -1)} move=${amend}>‹<//>
      <${Step} label="Next bucket" changes=${neighbour(view, 1)} move=${amend}>›<//>
    </div>`;
  return html`
    <${Card} id="posts" title="Posts" aside=${aside}>
      ${row
        ? html`<${Bucket} key=${chosen} query=${query} row=${row} />`
        : html`<${NoBucket} view=${view} query=${query} />`}
    <//>`;
}

// On a narrow screen the posts are out of sight, so choosing a bucket brings them in.
function choose(bucket) {
  go({ at: writeTime(bucket) });
  const heading = document.querySelector("#posts > header");
  heading.scrollIntoView({ behavior: "smooth", block: "nearest" });
}
