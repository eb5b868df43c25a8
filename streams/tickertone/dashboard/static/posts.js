// The posts behind one bucket. Their text is only ever put into the page as text.

// The text, with each word that scored marked, and the words that it does not spell out.
function marked(text, words) {
  const weights = new Map(words.map(([word, value]) => [word.toLowerCase(), value]));
  const longestFirst = [...weights.keys()].sort((a, b) => b.length - a.length);
  const literal = (word) => {
    const escaped = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    return /^[\p{L}\d]/u.test(word) ? `(?<![\\p{L}\\d@$])${escaped}(?![\\p{L}\\d])` : escaped;
  };
  const pattern = ["https?://\\S+", ...longestFirst.map(literal)].join("|");
  const parts = text.split(new RegExp(`(${pattern})`, "giu"));
  const seen = new Set(parts.map((part) => part.toLowerCase()));
  const shown = parts.map((part) => {
    const value = weights.get(part.toLowerCase());
    return value ? html`<mark class=${side(value)} title=${weight(value)}>${part}</mark>` : part;
  });
  return [shown, [...weights].filter(([word]) => !seen.has(word))];
}

function Post({ post }) {
  const [text, unseen] = post.text == null ? [null, []] : marked(post.text, post.words);
  const followers = post.followers != null && `${brief(post.followers)} followers`;
  const facts = [post.source, followers, clockTime(post.posted_at)].filter(Boolean);
  return html`
    <li>
      <header>
        <b dir="auto">${post.author}</b><span class="muted">${facts.join(" · ")}</span>
        <${Signed} value=${post.score} format=${weight} />
      </header>
      ${text
        ? html`<p dir="auto">${text}</p>`
        : html`<p class="muted"><i>This post was deleted. Its score still counts.</i></p>`}
      ${unseen.length > 0 && html`
        <div class="words">
          ${unseen.map(([word, value]) => html`<mark class=${side(value)}>${word}</mark>`)}
        </div>`}
    </li>`;
}

// The posts that pull the way the bucket moved come first.
function PostList({ query, total, direction }) {
  const { data, error } = useView("posts", query, 60, total);
  if (!data && ANSWERS) {
    return html`<${Empty}>A report holds only the posts of the largest spikes.<//>`;
  }
  if (!data) return html`<${Waiting} error=${error} />`;
  if (!data.posts.length) return html`<${Empty}>These posts were pruned; their sums remain.<//>`;
  const some = data.posts.length < total;
  const against = (post) => Number(Math.sign(post.score) !== Math.sign(direction));
  const posts = data.posts.toSorted((a, b) => against(a) - against(b));
  return html`
    <h3>Words that scored${some && `, in the ${data.posts.length} strongest posts`}</h3>
    <div class="words">
      ${data.words?.map(([word, positive, times]) => html`
        <mark class=${positive ? "up" : "down"}>${word} <small>${times}</small></mark>`)}
      ${data.words?.length === 0 && html`<span class="muted">None.</span>`}
      ${!data.words && html`
        <span class="muted">The dashboard does not run ${query.scorer}, or not this version.
          Try <code>tickertone explain</code>.</span>`}
    </div>
    <div class="scroller" tabindex="0">
      <ol class="posts">${posts.map((post) => html`<${Post} post=${post} />`)}</ol>
    </div>`;
}

function Posts({ query, row, step }) {
  if (!row) return html`<${Card} id="posts" title="Posts"><${Empty}>No bucket is chosen.<//><//>`;
  const { bucket, posts, positive, negative } = row;
  return html`
    <${Card} id="posts" title="Posts" aside="${bucketName(bucket, step)} UTC">
      <dl class="figures">
        <div><dt>z</dt><dd><${Signed} value=${row.z} /></dd></div>
        <div><dt>Volume z</dt><dd>${signed(row.volume_z)}</dd></div>
        <div><dt>Posts</dt><dd>${count(posts)}</dd></div>
        <div><dt>Positive</dt><dd class="up">${count(positive)}</dd></div>
        <div><dt>Negative</dt><dd class="down">${count(negative)}</dd></div>
      </dl>
      <${Balance} total=${posts} positive=${positive} negative=${negative} />
      <${PostList} key=${bucket} query=${{ ...query, bucket }} total=${posts}
        direction=${row.z ?? row.mean} />
    <//>`;
}
