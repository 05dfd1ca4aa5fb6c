"""Pairs written for these tests, by the kind of conflict that each has."""

_CASES = """
negation | The valve is sealed. | The valve is not sealed.
negation | She didn't buy the car. | She purchased the car.
negation | Nobody is riding the horse | A woman is riding the horse
negation | Coffee with sugar | Coffee without sugar
negation | The engine failed to start. | The engine started.
negation | We can deliver on Friday | We cannot deliver on Friday
negation | I like tea, not coffee. | I like coffee, not tea.
negation | He has never been to Rome | He has been to Rome
negation | There is no fee for returns. | There is a fee for returns.
negation | gluten-free bread | bread with gluten
negation | the printer doesnt work | the printer works
negation | It is not going to rain | It will rain
negation | You can. | You can't.
negation | The patient has no history of asthma. | The patient has a history of asthma.
antonym | Raise the rent | Lower the rent
antonym | Lower the rent | Put the rent up
antonym | Profits rose sharply last year. | Profits fell sharply last year.
antonym | Turn the heating on | Turn the heating off
antonym | Take it before meals | Take it after meals
antonym | The loan was approved. | The loan was refused.
antonym | The door is locked | The door is unlocked
antonym | How do I enable dark mode? | How do I disable dark mode?
antonym | The room was huge | The room was small
antonym | How do I subscribe to the list | How do I unsubscribe from the list
antonym | It is not hot | It is not cold
antonym | The test was positive. | The test was negative.
number | Ship 12 crates on 3 May | Ship 120 crates on 3 May
number | The doctor bought three cars | A physician purchased 5 cars
number | It costs $40 | It costs €40
number | Take 5 mg daily | Take 5 g daily
number | It was -5 degrees | It was 5 degrees
number | 12 crates and 5 boxes | 5 crates and 12 boxes
number | iPhone 13 case | iPhone 14 case
number | Galaxy S21 charger | Galaxy S22 charger
number | Sales rose 4.5% | Sales rose 5.4 percent
number | She finished first | She finished third
number | The fund holds $2 million | The fund holds $2bn
number | Install version 3.1 | Install version 3.11
date | Ship 12 crates on 3 May | Ship 12 crates on 8 May
date | The meeting is on Monday | The meeting is on Tuesday
date | He was born in 1984. | He was born in 1948.
date | Due 2024-03-05 | Due March 6, 2024
date | The call starts at 3 pm | The call starts at 16:00
date | It opens in June | It opens in July
date | I paid it yesterday | I paid it today
date | Delivery is next week | Delivery is this week
date | Signed on 03/05/2024 | Signed on 05/03/2024
entity | wine from Spain | wine from Chile
entity | wine from Chile | Spanish wine
entity | Alice signed the contract. | Maria signed the contract.
entity | Send the file to John Smith | Send the file to John Brown
entity | flights to austria | flights to australia
entity | Microsoft bought the startup | Google bought the startup
entity | We chose plan A | We chose plan B
entity | send the report to priya | send the report to rahul
entity | The office is in New York | The office is in Los Angeles
roles | Ana owes Bo money | Bo owes Ana money
roles | The dog chased the cat. | The cat chased the dog.
roles | The dog chased the cat. | The dog was chased by the cat.
roles | Flights from Paris to Rome | Flights from Rome to Paris
roles | Tom is taller than Sam | Sam is taller than Tom
roles | Ana is Bo's boss | Bo is Ana's boss
roles | I owe you an apology | You owe me an apology
roles | Convert PDF to Word | Convert Word to PDF
roles | Ana gave Bo the keys | Bo gave the keys to Ana
roles | The bank was sued by its client | The client was sued by the bank
roles | The teacher praised the student for her work | The student praised the teacher for her work
none | Ship 12 crates on 3 May | Ship twelve crates on May 3rd
none | It costs 1,500 dollars | It costs $1500
none | two hundred and five guests came | 205 guests came
none | Twenty-one people applied | 21 people applied
none | Wait two hours | Wait 120 minutes
none | Wait half an hour | Wait 30 minutes
none | They raised $1.5m | They raised 1.5 million dollars
none | The ticket costs £25 | The ticket costs twenty-five pounds
number | The ticket costs £25 | The ticket costs 26 pounds
number | The ticket costs €25 | The ticket costs 25 pounds
number | The box is £25 | The box is 25 lb
none | A dozen eggs | 12 eggs
none | About 100 people came | 98 people came
none | oak desk, 120cm | oak desk 1.2 m
none | Due 2024-03-05 | Due the fifth of March, 2024
none | Due 25/12/2023 | Due Dec. 25, 2023
none | The call starts at 3 pm | The call starts at 15:00
none | It was built in 1990 | It was built in May 1990
none | She can't come | She cannot come
none | He won't pay | He will not pay
none | I don't think he came | I think he didn't come
none | It is hot | It is not cold
none | The shop is closed | The shop isn't open
none | He did not remember the keys | He forgot the keys
none | The engine failed to start. | The engine did not start.
none | It is not only cheap but fast | It is cheap and fast
none | The dog chased the cat. | The cat was chased by the dog.
none | Tom is taller than Sam | Sam is shorter than Tom
none | Ana bought a bike from Bo | Bo sold a bike to Ana
none | Ana gave Bo the keys | Ana gave the keys to Bo
none | Ana married Bo | Bo married Ana
none | We sell apples, pears and plums | We sell plums, pears and apples
none | Ana and Bo went home | Bo and Ana went home
none | Ana plays piano and Bo plays guitar | Bo plays guitar and Ana plays piano
none | Flights from Paris to Rome | Flights to Rome from Paris
none | In Paris, Ana sang on Monday | On Monday, Ana sang in Paris
none | The deal is off, said Ana | Ana said the deal is off
none | Ship the crates | Ship 12 crates to Oslo on 3 May
none | Ana came, but Bo did not | Ana came
none | 3 men in a car | Men in 2 cars
none | wine from Spain | Spanish wine
none | He lives in the U.S. | He lives in the United States
none | President Obama spoke | Barack Obama spoke
none | She works for the World Health Organization | She works for the WHO
none | A talk by Gaddafi | A talk by Qaddafi
none | Sony WH-1000XM4 headphones | Sony WH1000XM4 headphones
none | Raise the rent | Put the rent up
none | Tulips open in April | The invoice is not due until June
none | A physician bought a car | A doctor purchased a van
"""

CASES = [tuple(line.split(" | ")) for line in _CASES.strip().splitlines()]
