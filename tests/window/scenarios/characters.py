import bpy


def author(window):
    ops, scene = bpy.ops.fieldwalk, bpy.context.scene
    with window.viewport():
        ops.new_level()
        terrain = scene.fieldwalk_terrain
        terrain.width, terrain.depth, terrain.height = 160, 160, 1
        line = [{"name": "", "co": (x, 8, 0)} for x in (-9, 0, 9)]
        ops.add_route(name="Lane", points=line, cyclic=False)
        ops.add_place(
            name="Inn", location=(-5, 12, 0), activity="eat", need="food", one_shot="cheer"
        )
        ops.add_place(name="Bench", location=(6, 13, 0), capacity=4)
        ops.add_figure(name="Host", location=(0.7, 2.3, 0), rotation=-0.4, behaviour="STAND")
        ops.add_character(name="Strollers", location=(0, 32, 0), count=40, spread=16)
        ops.add_figure(name="Guards", route="Lane", count=6, color=(0.04, 0.13, 0.45))
        ops.add_event_sound()
        ops.new_animation_graph()
        gold = {"color": (0.75, 0.42, 0.04), "skin": (0.25, 0.11, 0.05), "hair": (0.01, 0.01, 0.01)}
        ops.add_figure(name="Folk", location=(0, 22, 0), count=50, spread=18, **gold)
        ops.add_schedule_stop(place="Inn", hour=20)
    mind = scene.fieldwalk_characters.mind
    mind.interrupts.add().need = "food"
    scene.fieldwalk_characters.mood_tiers.add()
    scene.fieldwalk_characters.scheduling.is_custom = True
    bpy.ops.wm.save_as_mainfile(filepath=str(window.job / "level.blend"))


def show_panels(window):
    select_only = window.addon("core.scene").select_only
    window.open_panels()
    window.look((7, -7, 7), (2, 10, 0))
    for name, panel in (("Folk", "character"), ("Host Body", "character"), ("Inn", "place")):
        select_only(bpy.context, bpy.data.objects[name])
        yield from window.show_sidebar(f"FIELDWALK_PT_{panel}", "FIELDWALK_PT_characters")
        yield from window.screenshot(f"characters-{name.split()[0].lower()}")
    # Only a click unfolds a need, so draw them with no fold, and with the panel of a full graph.
    layouts = window.addon("gameplay.characters.mind_widgets")
    draw_boxes = layouts.draw_boxes
    layouts.draw_boxes = lambda *arguments, fold="": draw_boxes(*arguments)
    select_only(bpy.context, bpy.data.objects["Guards"])
    yield from window.show_sidebar("FIELDWALK_PT_character", "FIELDWALK_PT_characters")
    window.space.show_region_ui = False


def scenario(window):
    playing = window.addon("play.viewport_session").ViewportSession
    window.addon("core.preferences").preferences().play.quality = "low"
    author(window)
    yield from show_panels(window)

    window.event("P", "PRESS")
    window.event("P", "RELEASE")
    yield from window.until(
        lambda: playing.current and playing.current.session.game.state.tick, 300
    )
    session, game = playing.current.session, playing.current.session.game
    assert game.state.problems == []
    yield from window.tap("R")
    yield from window.tap("E")
    yield from window.until(lambda: game.read("character:host:clip") == "Wave", 30)
    waved = game.state.tick
    yield from window.until(lambda: game.state.tick > waved + 25)

    (view,) = (view for view in session.game_scene.views if hasattr(view, "crowds"))
    tiers = [tier for crowd in view.crowds.values() for tier in crowd.tiers]
    assert (len(tiers), set(tiers)) == (97, {"full", "half", "crowd"})
    yield from window.tap("P")
    session.page = -1  # A clear view.
    yield from window.screenshot("characters-crowd")
    yield from window.tap("F5")
    yield from window.until(lambda: (window.job / "play" / "save-001.json").exists())
    paused = game.snapshot()
    yield from window.frames(2)
    assert game.snapshot() == paused
    yield from window.tap("ESC")
    yield from window.until(lambda: not playing.current)
