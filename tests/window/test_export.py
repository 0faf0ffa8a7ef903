import pytest

pytestmark = pytest.mark.window


def test_check_export_and_import_in_a_window(in_blender):
    in_blender("export")
