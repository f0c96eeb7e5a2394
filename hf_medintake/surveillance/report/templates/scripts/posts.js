// Quoted posts, with the drug and its reactions highlighted.

const POSTS_AT_FIRST = 6;

function postList(posts) {
  if (!posts.length) return aside("None of these is in the page’s sample of posts.");
  const list = html("div.posts", {}, posts.slice(0, POSTS_AT_FIRST).map(quotation));
  const showAll = (event) => {
    fill(list, posts.map(quotation)).children[POSTS_AT_FIRST].focus();
    event.target.remove();
  };
  return [
    aside(
      `A sample of ${counted(posts.length, "posts")}, with the `,
      html("mark.drug", {}, "drug"),
      STUDY.has_statuses && [" and its ", html("mark.reaction", {}, "reactions")],
      " marked.",
      !STUDY.shows_users && " Contact details are masked, but a post can be traced by its words.",
    ),
    list,
    posts.length > POSTS_AT_FIRST && action(`Show all ${number(posts.length)}`, showAll),
  ];
}

function quotation(post) {
  const pieces = post.pieces.map(([text, kind]) =>
    kind ? html("mark", { class: kind }, text) : text,
  );
  const facts = [
    post.drug,
    (post.status ?? post.label).replace("_", " "),
    post.day && dayName(post.day),
    post.user,
    `row ${post.row}`,
  ];
  return html(
    "blockquote",
    { tabindex: -1 },
    html("p", { dir: "auto" }, pieces),
    aside(
      joined(
        facts.filter(Boolean).map((fact) => html("bdi", {}, fact)),
        " · ",
      ),
    ),
  );
}
