package check

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tev/tev/lang/plan"
	"github.com/tev/tev/lang/syntax"
	"github.com/tev/tev/stdlib/gates"
)

// Family and tier names become folder names, which some file systems compare without regard to case.
var folderName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)

// NameRule tells what [IsFamilyName] accepts.
const NameRule = "use at most 64 lower-case letters, digits and _, starting with a letter"

// IsFamilyName reports whether a family or a tier may have a name.
func IsFamilyName(name string) bool { return folderName.MatchString(name) }

func (c *checker) checkFolderName(item *syntax.Item) {
	if !item.Broken && !IsFamilyName(item.Name.Text) {
		c.errorf(item.Name.Span, "a %s's name becomes part of each task's id", item.Keyword).Fixf(NameRule)
	}
}

// requireOne reports a family that has no item of some sort.
func (c *checker) requireOne(top *block, keyword, example string) []*syntax.Item {
	items := top.all(keyword)
	if len(items) == 0 && !top.doubtful {
		at := top.owner.Name.Span
		if families := top.all("family"); len(families) > 0 {
			at = families[0].Name.Span
		}
		c.errorf(at, "this family has no `%s`", keyword).Fixf("add `%s`", example)
	}
	return items
}

func (c *checker) header(top *block) {
	c.requireOne(top, "stage", `stage work { about = "…", solve = "…", node done { weight = 1, score = … } }`)
	c.requireOne(top, "output", `output result: csv "output/result.csv" { about = "…", from = TABLE }`)
	items := c.requireOne(top, "family", `family NAME { title = "…", domain = "…", prompt = "…" }`)
	if len(items) == 0 {
		return
	}
	for _, again := range items[1:] {
		c.errorf(again.Name.Span, "a folder holds one family").Fixf("move this one to a folder of its own").Notef(items[0].Name.Span, "the first")
	}
	c.checkFolderName(items[0])
	f, body := c.family, c.block(items[0], []string{"title", "domain", "prompt", "image", "tools", "limits"})
	f.Decl, f.Image = decl(items[0]), plan.DefaultImage
	f.Title = literal[string](c, body.required("title", `"What the agent is to do"`), plan.StringType)
	f.Domain = literal[string](c, body.required("domain", `"data-engineering"`), plan.StringType)
	f.Prompt = c.scope(textRole).text(body.required("prompt", `"""…"""`))
	if image := literal[string](c, body.optional("image"), plan.StringType); image != "" {
		f.Image = image
	}
	for _, tool := range c.names(body.optional("tools")) {
		f.Tools = append(f.Tools, tool.Text)
	}
	c.limits(body.optional("limits"))
}

func (c *checker) limits(source *syntax.Expr) {
	limits := &c.family.Limits
	fields := map[string]*int64{
		"memory_mb": &limits.MemoryMB, "disk_mb": &limits.DiskMB, "processes": &limits.Processes,
		"command_seconds": &limits.CommandSeconds, "turns": &limits.Turns,
	}
	for pair := range slices.Chunk(c.listed(source, plan.MapOf(plan.StringType, plan.IntType)), 2) {
		name, limit := literalValue[string](c, pair[0]), literalValue[int64](c, pair[1])
		switch {
		case fields[name] == nil:
			c.errorf(pair[0].Span, "there is no limit `%s`", name).Suggest(name, slices.Collect(maps.Keys(fields)))
		case limit < 1 || limit > 1<<20:
			c.errorf(pair[1].Span, "a limit lies between 1 and %d", 1<<20).Fixf("leave it out for the default")
		default:
			*fields[name] = limit
		}
	}
}

// tiers checks that every tier has the sizes of the first, with the same types.
func (c *checker) tiers(top *block) {
	items := c.requireOne(top, "tier", "tier unit { rows = 100 }")
	for i, item := range items {
		c.checkFolderName(item)
		if first := slices.IndexFunc(items[:i], func(other *syntax.Item) bool { return other.Name.Text == item.Name.Text }); first >= 0 {
			c.redeclared("the tier", item.Name, items[first].Name)
		}
		switch {
		case item.Broken:
		case c.family.TierType == nil:
			c.firstTier(item)
		default:
			tier, body := &plan.Tier{Decl: decl(item)}, c.block(item, c.family.TierType.ColumnNames())
			for _, size := range c.family.TierType.Columns {
				body.mentionAttribute(sizeSymbol(size))
				tier.Sizes = append(tier.Sizes, c.size(body.required(size.Name, "…"), size.Type))
			}
			c.family.Tiers = append(c.family.Tiers, tier)
		}
	}
}

func (c *checker) firstTier(item *syntax.Item) {
	tier, row := &plan.Tier{Decl: decl(item)}, &plan.RowType{Name: "tier"}
	for _, size := range c.block(item, nil).items {
		if first := row.Column(size.Name.Text); first != nil {
			c.redeclared("the size", size.Name, syntax.Name{Span: first.Span})
			continue
		}
		column, value := &plan.Column{Decl: decl(size), Index: len(row.Columns), Type: plan.InvalidType}, c.size(size.Value, nil)
		if value != nil {
			column.Type = value.Type
		}
		c.index.Mention(column.Span, sizeSymbol(column))
		row.Columns, tier.Sizes = append(row.Columns, column), append(tier.Sizes, value)
	}
	c.family.TierType, c.family.Tiers = row, []*plan.Tier{tier}
}

func (c *checker) size(source *syntax.Expr, t *plan.Type) *plan.Expr {
	if source == nil {
		return nil
	}
	return c.exprs.Check(source, withoutFns{c.scope(constantRole)}, t)
}

// withoutFns is a scope for what is checked before the family's functions can be.
type withoutFns struct{ *scope }

func (withoutFns) Fn(syntax.Name) (*plan.Fn, bool) { return nil, false }
func (withoutFns) FnNames() []string               { return nil }

// waivable lists what `waive` may name: two gates, and the probes.
var waivable = slices.Concat([]string{gates.Strict, gates.NoLeak}, gates.IdleProbes, gates.PartialProbes)

func (c *checker) waivers(top *block) {
	for _, item := range top.all("waive") {
		if item.Broken {
			continue
		}
		waiver := plan.Waiver{Name: item.Name.Text, Reason: strings.TrimSpace(item.Traits.Doc.Text(c.problems))}
		switch {
		case !slices.Contains(waivable, waiver.Name):
			c.errorf(item.Name.Span, "`%s` cannot be waived", waiver.Name).Fixf("only `strict`, `no_leak` and single probes can").Suggest(waiver.Name, waivable)
		case waiver.Reason == "":
			c.errorf(item.Traits.Doc.Span, "a waiver needs a reason").Fixf("say why the family is sound all the same; the dataset card shows it")
		}
		c.family.Waivers = append(c.family.Waivers, waiver)
	}
}
