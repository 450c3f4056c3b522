package fake

var firstNames = []string{
	"Aaliyah", "Adam", "Aiko", "Alejandro", "Amara", "Amir", "Ana", "Anders", "Arjun", "Astrid", "Beatriz", "Bilal",
	"Camille", "Carlos", "Chen", "Chloe", "Daniel", "Daria", "David", "Deepa", "Diego", "Elena", "Emeka", "Emma",
	"Erik", "Farah", "Fatima", "Felix", "Freya", "Gabriel", "Grace", "Hana", "Hassan", "Hugo", "Ines", "Isaac",
	"Ivan", "Jamal", "Jin", "Jonas", "Julia", "Kamala", "Kenji", "Kofi", "Laila", "Leo", "Lucia", "Malik", "Marta",
	"Mateo", "Mei", "Nadia", "Noah", "Olga", "Omar", "Priya", "Rafael", "Rosa", "Samuel", "Sofia", "Tariq",
	"Thandi", "Yusuf", "Zoe",
}

var lastNames = []string{
	"Abbas", "Adeyemi", "Ahmed", "Alvarez", "Andersen", "Baker", "Banerjee", "Becker", "Bianchi", "Brown",
	"Campbell", "Castro", "Choi", "Clarke", "Cohen", "Costa", "Demir", "Diallo", "Dubois", "Evans", "Fernandez",
	"Fischer", "Garcia", "Gupta", "Haddad", "Hansen", "Horvat", "Huang", "Ito", "Ivanov", "Jansen", "Johnson",
	"Kamau", "Khan", "Kim", "Kowalski", "Larsson", "Lee", "Lopez", "Martin", "Mensah", "Moreau", "Murphy",
	"Nakamura", "Nguyen", "Novak", "Okafor", "Park", "Patel", "Petrov", "Popescu", "Rahman", "Reyes", "Rossi",
	"Santos", "Sato", "Schmidt", "Silva", "Singh", "Tanaka", "Torres", "Walker", "Wang", "Yilmaz",
}

var domains = []string{
	"example.com", "example.net", "example.org",
}

var cities = []string{
	"Accra", "Amsterdam", "Athens", "Auckland", "Bangkok", "Barcelona", "Berlin", "Bogota", "Boston", "Brisbane",
	"Budapest", "Buenos Aires", "Cairo", "Cape Town", "Casablanca", "Chicago", "Copenhagen", "Delhi", "Denver",
	"Dublin", "Edinburgh", "Hanoi", "Helsinki", "Istanbul", "Jakarta", "Lagos", "Lima", "Lisbon", "Lyon", "Manila",
	"Melbourne", "Milan", "Montreal", "Mumbai", "Nairobi", "Osaka", "Oslo", "Prague", "Santiago", "Seattle",
	"Seoul", "Stockholm", "Tokyo", "Toronto", "Vancouver", "Vienna", "Warsaw", "Zurich",
}

var countries = []string{
	"Argentina", "Australia", "Austria", "Belgium", "Brazil", "Canada", "Chile", "China", "Colombia", "Denmark",
	"Egypt", "Finland", "France", "Germany", "Ghana", "Greece", "India", "Indonesia", "Ireland", "Italy", "Japan",
	"Kenya", "Mexico", "Morocco", "Netherlands", "New Zealand", "Nigeria", "Norway", "Peru", "Poland", "Portugal",
	"South Africa", "South Korea", "Spain", "Sweden", "Switzerland", "Thailand", "United Kingdom", "United States",
	"Vietnam",
}

var trades = []string{
	"Analytics", "Builders", "Consulting", "Energy", "Engineering", "Foods", "Freight", "Instruments", "Labs",
	"Logistics", "Media", "Outfitters", "Printing", "Supply", "Systems", "Textiles",
}

var companyForms = []string{
	"Co", "Corp", "Group", "Inc", "LLC", "Ltd",
}

var nouns = []string{
	"acorn", "anchor", "arrow", "aspen", "badger", "basin", "beacon", "birch", "boulder", "bridge", "brook",
	"canyon", "cedar", "cinder", "clover", "comet", "compass", "coral", "crane", "delta", "dune", "ember", "falcon",
	"fern", "fjord", "forest", "garnet", "glacier", "granite", "grove", "harbor", "hazel", "heron", "island",
	"juniper", "lagoon", "lantern", "lark", "maple", "meadow", "mesa", "moss", "oasis", "orchard", "otter",
	"pebble", "pine", "prairie", "quartz", "raven", "reef", "ridge", "river", "saffron", "sparrow", "spruce",
	"summit", "thistle", "timber", "tundra", "valley", "walnut", "willow", "zephyr",
}

var qualities = []string{
	"Basic", "Classic", "Compact", "Deluxe", "Durable", "Everyday", "Large", "Light", "Modern", "Portable",
	"Premium", "Rugged", "Rustic", "Slim", "Small", "Vintage",
}

var materials = []string{
	"Acrylic", "Bamboo", "Brass", "Ceramic", "Copper", "Cork", "Glass", "Maple", "Marble", "Oak", "Steel", "Wicker",
}

var goods = []string{
	"Basket", "Bench", "Bottle", "Bowl", "Box", "Chair", "Clock", "Coaster", "Desk", "Frame", "Hook", "Jar",
	"Kettle", "Lamp", "Mirror", "Mug", "Planter", "Rack", "Shelf", "Stand", "Stool", "Table", "Tray", "Vase",
}

var networks = []string{
	"192.0.2.", "198.51.100.", "203.0.113.",
}
