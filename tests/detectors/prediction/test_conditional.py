def describe_shops(odd_postcode=None):
    postcodes = ['"{}"', '"AB {}"', '"{}-01"']
    shops = [(index % 3, postcodes[index % 3].format(1000 + index)) for index in range(240)]
    if odd_postcode:
        shops[0] = (0, odd_postcode)
    return [f":country :c{country}; :postcode {postcode}" for country, postcode in shops]


def test_a_form_of_another_group_is_found(find_errors):
    errors = find_errors(describe_shops('"AB 9999"'))
    assert errors["r0", "postcode"].message.startswith(
        "For 79 of the 79 other items whose country is “c0”, the postcode is written like"
    )
    assert {subject for subject, _ in errors} == {"r0"}


def test_groups_with_their_own_forms_raise_no_alarm(find_errors):
    assert not find_errors(describe_shops())
